// What a copy of a source needs besides the files that Clang read: the headers
// of the host pass and of other architectures, and links. Left where they are,
// those would include the originals of the copied headers, past `#pragma once`.
#ifndef KSPLIT_TOOLCHAIN_INCLUDES_H
#define KSPLIT_TOOLCHAIN_INCLUDES_H

#include "support/Trees.h"
#include "toolchain/Nvcc.h"

namespace ksplit::toolchain {

/// Empty unless \p Line includes a file by its name.
llvm::StringRef includedName(llvm::StringRef Line);

/// \p Known, and all that their #include lines reach, whether active or not.
FileTree withIncludes(const Compilation &How, FileContents Known);

/// An absolute path into \p Root, as in a unity build, would leave a copy.
void makeIncludesRelative(FileContents &Files, llvm::StringRef Root);

/// \p Flags, for compiling the copies of \p Copied, moved from \p From to \p
/// To.
Arguments flagsForCopy(const Arguments &Flags, llvm::StringRef Folder,
                       const std::set<std::string> &Copied,
                       llvm::StringRef From, llvm::StringRef To);

/// Writes \p Files and all that they include below \p Copy, and returns the
/// compilation of that copy. \p Read are those that Clang read.
llvm::Expected<Compilation> copyOf(const Compilation &How, FileContents Files,
                                   const FileContents &Read,
                                   const std::string &Copy);

} // namespace ksplit::toolchain

#endif
