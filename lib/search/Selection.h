// Which kernels a run is about, and what the user and the launches say of each.
#ifndef KSPLIT_SEARCH_SELECTION_H
#define KSPLIT_SEARCH_SELECTION_H

#include "search/Planner.h"

namespace ksplit::search {

struct Selected {
  const Source *In = nullptr;
  std::shared_ptr<const model::Kernel> Kernel;
  toolchain::Figures Compiled;
  /// The largest that a launch shows, or zero.
  unsigned BlockThreads = 0;
  /// The smallest, or zero. The second counts threads.
  unsigned SmallestBlock = 0;
  uint64_t SmallestGrid = 0;
  analysis::SameArguments Same;
  /// The cuts that markers and --cut ask for.
  plan::Plan Asked;
  /// Why its file cannot be rewritten.
  std::optional<Diagnostic> Obstacle;
};

/// True if a file that \p In reads holds code generated from \p Kernel.
bool wasSplitBefore(const Source &In, const model::Kernel &Kernel);

/// In the order of the sources, each kernel once. Adds to \p Out the cuts that
/// are in no kernel.
std::vector<Selected> selectKernels(const std::deque<Source> &Sources,
                                    const Wishes &Asked, Decisions &Out);

} // namespace ksplit::search

#endif
