// Folders of source files.
#ifndef KSPLIT_SUPPORT_TREES_H
#define KSPLIT_SUPPORT_TREES_H

#include "support/Files.h"
#include <set>

namespace ksplit {

/// In a folder that ksplit wrote.
constexpr const char *MirrorMark = ".ksplit-mirror";

struct FileTree {
  FileContents Files;
  /// The target of each symbolic link.
  std::map<std::string, std::string> Links;
};

/// Makes the folder \p Copy hold what \p Wanted has below \p Root, and no other
/// file. Those that are right already keep their time stamps.
llvm::Error updateCopy(const FileTree &Wanted, llvm::StringRef Root,
                       llvm::StringRef Copy);

/// By its extension, a C, C++ or CUDA source or header.
bool isSourceFile(llvm::StringRef Path);

/// True for the folders that are no part of a source tree: version control,
/// CMake build folders and other mirrors.
bool isForeignFolder(llvm::StringRef Folder);

/// Whether such a folder lies between \p Root and \p Path.
bool isInForeignFolder(llvm::StringRef Path, llvm::StringRef Root);

/// The file \p Path, or those below it and in no foreign folder.
std::set<std::string> filesAt(llvm::StringRef Path);

} // namespace ksplit

#endif
