// Whether a variant asks of each statement what that statement can give.
#ifndef KSPLIT_PROGRAM_CUTS_REQUESTS_H
#define KSPLIT_PROGRAM_CUTS_REQUESTS_H

#include "analysis/flow/Facts.h"
#include "plan/Misfit.h"
#include "plan/Plan.h"

namespace ksplit::program {

/// Of its rolled loops, its slices and its arrays in scratch. \p Key is from
/// the variant on.
llvm::Error checkRequests(analysis::Facts &Analysis,
                          const plan::Variant &Planned, plan::Blame Key);

bool isLargeLocal(const model::Variable &Named);

/// Why a large local must stay on the stack, if it must.
std::optional<Diagnostic> whyUnmovable(analysis::Facts &Analysis,
                                       model::VariableId Id);

} // namespace ksplit::program

#endif
