// Between candidates and the entries of the plan file.
#ifndef KSPLIT_SEARCH_STOREDPLANS_H
#define KSPLIT_SEARCH_STOREDPLANS_H

#include "search/Decision.h"
#include "search/propose/Tuner.h"

namespace ksplit::search {

/// The kernel's entry, which keeps the original.
plan::StoredPlan entryFor(const Subject &Kernel, const std::string &Root);

/// The kernel's entry, with what has been decided.
plan::StoredPlan entryOfChoice(const Decision &Verdict,
                               const std::string &Root);

Contender contenderOf(const Subject &Kernel, const Candidate &Compiled);

std::vector<Contender> contendersOf(const Decision &Verdict);

/// Fails if the plan does not fit the kernel, at the key that is to blame.
llvm::Expected<Candidate> fromStored(const Subject &Kernel,
                                     const plan::StoredPlan &Entry);

} // namespace ksplit::search

#endif
