// The result of `ksplit validate`, as text and as JSON.
#ifndef KSPLIT_PRESENT_VERDICTS_H
#define KSPLIT_PRESENT_VERDICTS_H

#include "measure/validate/Validate.h"
#include "llvm/Support/JSON.h"

namespace ksplit::present {

void printVerdicts(llvm::raw_ostream &Out, const measure::Validation &Result);
llvm::json::Value toJson(const measure::Validation &Result);

} // namespace ksplit::present

#endif
