// A copy of a source tree with some files changed.
#ifndef KSPLIT_SUPPORT_MIRROR_H
#define KSPLIT_SUPPORT_MIRROR_H

#include "support/Files.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <set>

namespace ksplit {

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

/// The file \p Path, or those below it and in no foreign folder.
std::set<std::string> filesAt(llvm::StringRef Path);

/// Fails unless \p Destination is absent, empty or a mirror.
llvm::Error checkMirrorDestination(llvm::StringRef Root,
                                   llvm::StringRef Destination);

/// Judges a file, by its path from the mirror, that an earlier ksplit wrote
/// with no checksum.
using IsUnedited = llvm::function_ref<bool(const std::string &)>;

/// Copies \p Root to \p Destination, with \p Changes (by their path in the
/// root) in place of the originals. The copy is made beside the destination
/// and moved in at the end, so a failure leaves no part of it. What was built
/// in an earlier mirror stays, and what has left the root goes. Sources get a
/// new time stamp, so that make rebuilds the objects that were copied along.
/// Fails if a file that the user edited or added would be replaced or removed.
llvm::Error writeMirror(llvm::StringRef Root, llvm::StringRef Destination,
                        const FileContents &Changes, IsUnedited Judge = {});

/// Lets ksplit write to \p Folder again, and keeps it out of later mirrors.
llvm::Error markAsOurs(llvm::StringRef Folder);

} // namespace ksplit

#endif
