// From the paths on the command line to the files to read, with their flags.
#ifndef KSPLIT_TOOLCHAIN_COMPILATIONS_H
#define KSPLIT_TOOLCHAIN_COMPILATIONS_H

#include "toolchain/Nvcc.h"
#include <optional>

namespace ksplit::toolchain {

struct SourceSelection {
  /// Files, and folders to search for CUDA files.
  Arguments Paths;
  /// What followed `--`. Without it, compile_commands.json has the flags.
  std::optional<Arguments> Flags;
  std::string BuildFolder;
  /// If not empty, only the commands that build this CMake target count. For
  /// one of several configurations it is "app.dir/Release".
  std::string Target;
};

/// A file is listed once for each set of flags that it is compiled with.
llvm::Expected<std::vector<Compilation>>
findCompilations(const SourceSelection &Selection);

/// All nvcc commands in the database that \p Selection reads, if there is one.
std::vector<Compilation> allOfDatabase(const SourceSelection &Selection);

/// Adds \p How, whose flags are those of a whole command, unless it is there.
llvm::Error addCompilation(Compilation How, std::vector<Compilation> &Found);

/// False for the host-only sources of a program.
bool isCudaSource(const Compilation &How);

/// Fails if nvcc's shell would read a part of \p Path as a command.
llvm::Error checkPathForNvcc(const std::string &Path);

/// nvcc and its flags. A launcher such as ccache may come before them.
llvm::ArrayRef<std::string> fromNvccOn(llvm::ArrayRef<std::string> Words);

} // namespace ksplit::toolchain

#endif
