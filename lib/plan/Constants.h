// Arguments made constants, as text: `model.order == 4 && layers == 32`.
#ifndef KSPLIT_PLAN_CONSTANTS_H
#define KSPLIT_PLAN_CONSTANTS_H

#include "plan/Plan.h"

namespace ksplit::plan {

/// The error is a sentence with no subject, such as "takes ...".
llvm::Expected<Constants> parseConstants(llvm::StringRef Text);

std::string describe(const Constants &Assumed);

} // namespace ksplit::plan

#endif
