// Between candidates and the entries of the plan file.
#ifndef KSPLIT_SEARCH_STOREDPLANS_H
#define KSPLIT_SEARCH_STOREDPLANS_H

#include "search/Planner.h"

namespace ksplit::search {

/// The entry for \p Chosen, or for the original if that is null.
plan::StoredPlan toStored(const Decision &Made, const Candidate *Chosen,
                          const std::string &Root);

/// Fails if the entry does not fit the kernel.
llvm::Expected<Candidate> fromStored(const SearchSpace &In,
                                     const plan::StoredPlan &Stored);

/// False if the stage must keep the user's block.
bool mayReshape(const plan::Split &Parts, const plan::Stage &Part);

} // namespace ksplit::search

#endif
