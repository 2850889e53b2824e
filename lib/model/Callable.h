// A lambda or a functor, with the kernel that runs it. Its stages are plain
// kernels at the end of the source file, and take its captures as parameters.
#ifndef KSPLIT_MODEL_CALLABLE_H
#define KSPLIT_MODEL_CALLABLE_H

#include "support/Diagnostic.h"
#include <memory>
#include <optional>
#include <vector>

namespace ksplit::model {

struct Kernel;

struct Insertion {
  std::string File;
  unsigned Offset = 0;
  std::string Text;
};

/// A call that hands the callable to a library.
struct LibraryCall {
  Location Where;
  /// In Where.File: `library::name<T>` runs from Begin to End.
  unsigned Begin = 0;
  unsigned NameBegin = 0;
  unsigned End = 0;
  /// Where the library's description is included. They have no Text.
  std::vector<Insertion> Includes;
  /// Why it cannot be rewritten.
  std::optional<Diagnostic> Obstacle;
};

struct Callable {
  /// The runtime's Site, by which a launch finds the wrapper.
  std::string Site;
  /// Tell the runtime of each lambda and its captures.
  std::vector<Insertion> Tags;

  /// The signature of the project's own kernel, or null for a library's.
  std::shared_ptr<const Kernel> Launched;
  /// The Site in terms of that kernel's template parameters.
  std::string SiteOfLaunched;

  /// Of a library: its file in the runtime's libraries/.
  std::string Description;
  std::vector<LibraryCall> Calls;
  unsigned BlockThreads = 0;
  /// Mangled, to find the library's kernel where nvcc names it otherwise.
  std::string Type;
};

} // namespace ksplit::model

#endif
