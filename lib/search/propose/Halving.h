// Smaller blocks for the heavy stages of a library's callable.
#ifndef KSPLIT_SEARCH_PROPOSE_HALVING_H
#define KSPLIT_SEARCH_PROPOSE_HALVING_H

#include "search/cost/Trials.h"

namespace ksplit::search {

/// A multiprocessor that holds one block idles between that block and the next.
/// A library hides this with several items in a thread; a stage has one, and so
/// gets two blocks of half the size.
llvm::Error halveLoneBlocks(std::deque<Decision> &Kernels, const Wishes &Asked);

} // namespace ksplit::search

#endif
