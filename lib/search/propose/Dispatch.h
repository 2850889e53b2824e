// Plans whose variants leave out arms.
#ifndef KSPLIT_SEARCH_PROPOSE_DISPATCH_H
#define KSPLIT_SEARCH_PROPOSE_DISPATCH_H

#include "search/propose/Candidates.h"

namespace ksplit::search {

/// A variant for each step in occupancy that leaving out the heaviest arms can
/// reach. None if no heavy arm depends only on the arguments, or with \p
/// OnDevice on a value that all threads load.
llvm::Expected<plan::Plan> planDispatch(const Subject &Kernel, bool OnDevice);

/// Nothing if there is no such plan, or it would change little.
llvm::Expected<std::optional<Candidate>> findDispatch(const Subject &Kernel,
                                                      bool OnDevice);

/// \p Dispatch, with more variants that cut the arms that it leaves to the
/// original.
std::vector<Candidate> findChainsOfArms(const SearchSpace &In,
                                        const plan::Plan &Dispatch);

/// Of a compiled candidate: keeps those of them that are a clear gain, each
/// from the size at which it is.
Candidate withGainingChains(const Subject &Kernel, const Candidate &Compiled);

} // namespace ksplit::search

#endif
