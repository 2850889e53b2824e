// What one run of the user's program did with its kernels.
#ifndef KSPLIT_SEARCH_USAGE_H
#define KSPLIT_SEARCH_USAGE_H

#include "plan/Plan.h"

namespace ksplit::search {

struct KernelUsage {
  /// Of the time of all kernels. Unset if that could not be measured.
  std::optional<double> Share;
  /// The integer arguments of a sample of its launches, each with the threads
  /// that were launched with them. Empty if it was never launched.
  std::map<plan::Constants, double> Arguments;
  /// The sizes of those launches, in threads.
  std::set<uint64_t> Grids;
};

/// By the kernels' display names.
using Usage = std::map<std::string, KernelUsage>;

} // namespace ksplit::search

#endif
