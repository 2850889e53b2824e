// Between a plan in memory and the same plan as its file has it.
#ifndef KSPLIT_PLAN_NAMING_H
#define KSPLIT_PLAN_NAMING_H

#include "analysis/flow/Facts.h"
#include "plan/Misfit.h"
#include "plan/Plan.h"

namespace ksplit::plan {

NamedPlan namePlan(analysis::Facts &Analysis, const Plan &Source);

/// Fails if the kernel has no statement of one of the names.
llvm::Expected<Plan> resolvePlan(analysis::Facts &Analysis,
                                 const NamedPlan &Source, Blame Key = nullptr);

/// In the words of the plan file.
void dump(llvm::raw_ostream &Out, analysis::Facts &Analysis, const Plan &Shown);

} // namespace ksplit::plan

#endif
