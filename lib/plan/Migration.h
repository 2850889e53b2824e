// Reads an entry of version 1 of the plan file, which had one schedule and no
// variants, as one of today's.
#ifndef KSPLIT_PLAN_MIGRATION_H
#define KSPLIT_PLAN_MIGRATION_H

#include "plan/PlanFile.h"
#include "llvm/Support/YAMLTraits.h"

namespace ksplit::plan {

void readVersion1(llvm::yaml::IO &Text, StoredPlan &Entry);

/// Gives the entry's places the paths that their parts have today.
void movePlacesFromVersion1(StoredPlan &Entry);

} // namespace ksplit::plan

#endif
