// nvcc's command line, taken apart and edited.
#ifndef KSPLIT_TOOLCHAIN_FLAGS_H
#define KSPLIT_TOOLCHAIN_FLAGS_H

#include "support/Process.h"
#include <optional>

namespace ksplit::toolchain {

/// In words, of the flag of nvcc that starts with \p Word. Zero if ksplit would
/// only pass it through.
unsigned lengthOfKnownFlag(llvm::StringRef Word);

/// Replaces each --options-file by the words in it.
llvm::Expected<Arguments> expandOptionsFiles(const Arguments &Flags,
                                             llvm::StringRef Folder);

/// Without the inputs, the output, the phase and dependency files: what is
/// left says how to compile, whatever is compiled and into what.
Arguments withoutInputsAndOutputs(const Arguments &Flags);

/// The files named on the command line, such as objects and archives.
Arguments inputsOf(const Arguments &Flags);

/// That of the last flag with one of \p Names, which blanks divide. It is empty
/// for a flag that takes none.
std::optional<std::string> valueOfFlag(const Arguments &Flags,
                                       llvm::StringRef Names);

/// With those that NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS add.
Arguments withFlagsOfEnvironment(const Arguments &Flags);

/// With each path that a flag searches or includes replaced by any number.
Arguments
withEachPath(const Arguments &Flags,
             llvm::function_ref<Arguments(llvm::StringRef)> Replacements);

/// Of -include, as written.
Arguments forcedIncludes(const Arguments &Flags);

/// Of -I, as written.
Arguments includeFolders(const Arguments &Flags);

Arguments withoutArchitectures(const Arguments &Flags);

/// Without macros, include folders and forced includes.
Arguments withoutPreprocessing(const Arguments &Flags);

Arguments withoutThreads(const Arguments &Flags);

/// With the floating-point settings under which ksplit promises the same bits.
Arguments strictFlags(const Arguments &Flags);

/// With the paths below \p From, in any flag's value, moved below \p To.
Arguments withMovedPaths(const Arguments &Flags, llvm::StringRef Folder,
                         llvm::StringRef From, llvm::StringRef To);

} // namespace ksplit::toolchain

#endif
