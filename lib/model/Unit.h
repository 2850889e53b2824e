// What ksplit keeps of one source file after Clang has read it.
#ifndef KSPLIT_MODEL_UNIT_H
#define KSPLIT_MODEL_UNIT_H

#include "model/Kernel.h"
#include "support/Files.h"
#include <memory>

namespace ksplit::model {

/// `kernel<T><<<configuration>>>(arguments)`, as offsets in Where.File.
struct LaunchSite {
  Location Where;
  /// Mangled; a launch in a host template may reach several instances.
  std::set<std::string> Kernels;
  /// Why it cannot be rewritten.
  std::optional<Diagnostic> Obstacle;

  unsigned Begin = 0;
  unsigned NameEnd = 0;
  unsigned ConfigurationOpen = 0;
  unsigned ConfigurationBegin = 0;
  unsigned ConfigurationEnd = 0;
  unsigned ArgumentsBegin = 0;
  unsigned End = 0;
  /// As written; empty for a default argument.
  std::vector<std::string> Arguments;
  bool HasArguments = false;
  /// The configuration and the arguments may affect each other.
  bool NeedsOrder = false;
  /// The kernel's plain name is found from here.
  bool SeesKernel = true;
  /// Threads per block, or zero if the source does not show it.
  unsigned BlockThreads = 0;
  /// Likewise.
  uint64_t GridBlocks = 0;

  /// The kernel's first declaration, if that is not its definition.
  std::optional<Anchor> Declaration;
};

struct Unit {
  std::vector<std::shared_ptr<const Kernel>> Kernels;
  std::vector<LaunchSite> Launches;
  /// The source file and the non-system files that it includes.
  FileContents Sources;
  /// Each `// ksplit: cut`.
  std::vector<Location> CutMarkers;
  std::vector<Diagnostic> Warnings;
  /// What Clang rejected. nvcc may still accept it.
  std::vector<Diagnostic> Errors;
};

} // namespace ksplit::model

#endif
