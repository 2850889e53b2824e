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
};

llvm::Expected<std::vector<Compilation>>
findCompilations(const SourceSelection &Selection);

/// False for the host-only sources of a program.
bool isCudaSource(const Compilation &How);

} // namespace ksplit::toolchain

#endif
