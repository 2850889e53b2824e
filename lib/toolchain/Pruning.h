// Keeps the cache within KSPLIT_CACHE_MB.
#ifndef KSPLIT_TOOLCHAIN_PRUNING_H
#define KSPLIT_TOOLCHAIN_PRUNING_H

#include <cstdint>
#include <string>

namespace ksplit::toolchain {

/// Removes entries, the least lately used first, until \p Folder has at most
/// \p MostBytes of them. A tree that a compiler may be reading stays.
void prune(const std::string &Folder, uint64_t MostBytes);

/// After \p AddedBytes were written. Listing the cache takes time, so most
/// calls do nothing.
void pruneIfDue(const std::string &Folder, uint64_t AddedBytes);

} // namespace ksplit::toolchain

#endif
