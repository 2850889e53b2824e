// Between candidates and the entries of the plan file.
#ifndef KSPLIT_SEARCH_STOREDPLANS_H
#define KSPLIT_SEARCH_STOREDPLANS_H

#include "search/Planner.h"
#include "search/propose/Tuner.h"

namespace ksplit::search {

/// The kernel's entry, which keeps the original.
plan::StoredPlan entryFor(const Decision &Made, const std::string &Root);

/// The kernel's entry, with what has been decided.
plan::StoredPlan entryOfChoice(const Decision &Made, const std::string &Root);

std::vector<Contender> contendersOf(const Decision &Made);

/// Fails if the layout does not fit the kernel, at the key that is to blame.
llvm::Expected<Candidate> fromStored(const SearchSpace &In,
                                     const plan::Layout &Stored,
                                     const plan::KeyPlaces &Places = {});

} // namespace ksplit::search

#endif
