// What ksplit keeps of one source file after Clang has read it.
#ifndef KSPLIT_MODEL_UNIT_H
#define KSPLIT_MODEL_UNIT_H

#include "model/Kernel.h"
#include "support/Files.h"
#include <memory>

namespace ksplit::model {

enum class LaunchForm {
  /// `kernel<T><<<configuration>>>(arguments)`.
  Direct,
  /// A macro has the rest, and `kernel<T>` runs from Begin to End.
  InMacro,
  /// `cudaLaunchKernel(`, or one of its kin, runs from ConfigurationOpen to
  /// ArgumentsBegin, and `kernel<T>` from Begin to End.
  ByAddress,
};

/// As offsets in Where.File.
struct LaunchSite {
  Location Where;
  LaunchForm Form = LaunchForm::Direct;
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
  /// Of the last parameters, which it leaves out. See Parameter::Default.
  std::vector<std::string> Defaults;
  bool HasArguments = false;
  /// It leaves out an argument, or a named template argument, with a default.
  bool TakesDefault = false;
  /// The configuration and the arguments may affect each other.
  bool NeedsOrder = false;
  /// The kernel's plain name is found from here.
  bool SeesKernel = true;
  /// Another source file may instantiate it for another kernel.
  bool IsInTemplate = false;
  /// Threads per block, or zero if the source does not show it.
  unsigned BlockThreads = 0;
  /// Likewise.
  uint64_t GridBlocks = 0;

  /// The kernel's first declaration, if that is not its definition.
  std::optional<Anchor> Declaration;
};

/// Code that ksplit wrote into a file before.
struct Generated {
  Location Where;
  std::string Kernel;
  std::string Fingerprint;
  bool IsOfFormat1 = false;

  bool isFrom(const model::Kernel &Today) const {
    return Kernel == Today.Name && Fingerprint == fingerprintOf(Today);
  }
};

/// A file without that code.
struct UserText {
  std::string Text;
  std::vector<Generated> Removed;
};

/// The hash of each file's content, by its path. Zero where there is no file.
using Stamps = std::map<std::string, uint64_t>;

/// A device function that other source files can call.
struct Export {
  /// The function in place of a kernel, with its parameters as locals.
  std::shared_ptr<const Kernel> Function;
  /// As in Import and Call.
  std::vector<VariableId> Arguments;
  VariableId Result = None;
  std::shared_ptr<const Excerpt> Text;
};

/// A macro's invocation, and the text that stands for it on the same lines.
struct Expansion {
  std::string File;
  unsigned Begin = 0;
  unsigned End = 0;
  std::string Text;

  auto operator<=>(const Expansion &) const = default;
};

struct Unit {
  std::string Path;
  std::vector<std::shared_ptr<const Kernel>> Kernels;
  /// The plain names of the libraries' kernels.
  std::set<std::string> LibraryKernels;
  /// Only with relocatable device code.
  std::vector<Export> Exports;
  /// nvcc, and those of its flags that bear on more than the preprocessor.
  std::vector<std::string> CodeFlags;
  std::vector<LaunchSite> Launches;
  /// The names before each <<< that only nvcc's host pass may see.
  std::map<std::string, std::set<Location>> HostPassLaunches;
  /// The source file and the non-system files that it includes, without what
  /// ksplit wrote into them.
  FileContents Sources;
  /// The models of its callables were read with these in place.
  std::set<Expansion> Expanded;
  /// The Sources that it did write into.
  std::set<std::string> Restored;
  std::vector<Generated> Removed;
  /// Each `// ksplit: cut` and `// ksplit: sort`, and the keys of the latter.
  std::vector<Location> CutMarkers;
  std::map<Location, std::vector<std::string>> SortKeys;
  /// Each 'ksplit: team', with its number of lanes or zero.
  std::map<Location, unsigned> TeamMarkers;
  std::vector<Diagnostic> Warnings;
  /// What Clang rejected. nvcc may still accept it.
  std::vector<Diagnostic> Errors;

  /// Its own model of \p Sought, which may be another file's. Null if none.
  const Kernel *find(const Kernel &Sought) const {
    for (const auto &Defined : Kernels)
      if (Defined->Where == Sought.Where &&
          Defined->MangledName == Sought.MangledName)
        return Defined.get();
    return nullptr;
  }
};

} // namespace ksplit::model

#endif
