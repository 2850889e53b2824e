// A few wide blocks crowd some multiprocessors, and leave the others idle.
#ifndef KSPLIT_SEARCH_PROPOSE_SPREADING_H
#define KSPLIT_SEARCH_PROPOSE_SPREADING_H

#include "search/Subject.h"

namespace ksplit::search {

/// The kernel in blocks of one warp, if that is a clear gain for the grids that
/// would leave half of the GPU idle. \p Threads for each multiprocessor are
/// those of the launch, or zero.
std::optional<plan::Variant> findSpread(const Subject &Kernel,
                                        unsigned Threads);

} // namespace ksplit::search

#endif
