// Why a kernel gets no variant for an arm that seems made for one.
#ifndef KSPLIT_SEARCH_PROPOSE_OBSTACLES_H
#define KSPLIT_SEARCH_PROPOSE_OBSTACLES_H

#include "search/Subject.h"

namespace ksplit::search {

/// An arm that every variant must keep, although its test is not seen to differ
/// between threads. It sets the registers of a heavy kernel, or is one of
/// several.
std::optional<Diagnostic> findKeptArm(const Subject &Kernel);

} // namespace ksplit::search

#endif
