// Reads the user's source files, and compiles them with ksplit's changes.
#ifndef KSPLIT_DRIVER_SOURCES_H
#define KSPLIT_DRIVER_SOURCES_H

#include "search/Source.h"
#include <deque>

namespace ksplit::driver {

using search::Source;

/// Of the CUDA files among \p Compilations. One that cannot be read is left
/// out, and its error added to \p Unread. Unless it \p NeedsFigures, one is not
/// compiled, and its kernels have those of a light one.
std::deque<Source>
readSources(llvm::ArrayRef<toolchain::Compilation> Compilations, unsigned Jobs,
            std::vector<Diagnostic> &Unread,
            llvm::function_ref<bool(const Source &)> NeedsFigures);

/// Those of \p Changes that \p In reads, so that nvcc's answer outlasts a
/// change to another file.
FileContents ownChanges(const Source &In, const FileContents &Changes);

/// Compiles each source that \p Changes touch, as the user's build will.
llvm::Error checkThatItCompiles(const std::deque<Source> &Sources,
                                const FileContents &Changes, unsigned Jobs);

} // namespace ksplit::driver

#endif
