// nvcc, and what it makes of a set of flags.
#ifndef KSPLIT_TOOLCHAIN_NVCC_H
#define KSPLIT_TOOLCHAIN_NVCC_H

#include "support/Process.h"
#include <map>
#include <set>

namespace ksplit::toolchain {

/// How one source file is compiled.
struct Compilation {
  std::string Source;
  std::string Folder;
  std::string Nvcc;
  /// With no input, output or phase.
  Arguments Flags;
  /// No compiler runs for it past this.
  Deadline Until;
};

/// One run of nvcc's device compiler.
struct DevicePass {
  /// "90" or "90a", and 90 for both.
  std::string Architecture;
  unsigned Number = 0;
  /// The host compiler's command that preprocesses for it, with no files.
  Arguments Preprocessor;
};

/// What `nvcc --dryrun` shows for the newest architecture that it builds.
struct Implied {
  std::string ToolkitFolder;
  /// 1300 for CUDA 13.0.
  unsigned Version = 0;
  /// __maxnreg__ came with CUDA 12.4.
  bool hasRegisterCaps() const { return Version >= 1204; }
  bool hasParallelPtxas() const { return Version >= 1204; }
  bool hasParallelOptimizer() const { return Version >= 1300; }
  bool canSpillToShared() const { return Version >= 1300 && !Relocatable; }
  /// "90" or "90a": what __CUDA_ARCH__ and the machine code are made for.
  std::string VirtualArchitecture;
  std::string Architecture;
  /// -D, -U, -I, -isystem and -include, in order, each as two words.
  Arguments Preprocessor;
  std::string Standard;
  std::string HostCompiler;
  /// The folder of its own headers.
  std::string HostHeaders;
  std::string ToolkitHeaders;
  bool Relocatable = false;
  /// For all the architectures that it builds, the newest first.
  std::vector<DevicePass> Passes;
  /// The macros before any file is read: each body, by its name and parameters.
  std::map<std::string, std::string> Predefined;
  /// Those of Clang's built-in macros that the host compiler does not have.
  std::set<std::string> LackedBuiltins;
};

/// The nvcc that CUDACXX names, or the one on the PATH.
llvm::Expected<std::string> findNvcc();

llvm::Expected<Implied> askNvcc(const Compilation &How);
llvm::Expected<Implied> parseDryRun(llvm::StringRef Output);
/// What `__has_builtin(Name)` gives in nvcc's passes.
bool hasBuiltin(const Implied &Settings, const Compilation &How,
                llvm::StringRef Name);

} // namespace ksplit::toolchain

#endif
