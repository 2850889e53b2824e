// What nvcc has made before, in KSPLIT_CACHE_DIR or the user's cache folder.
// Past its limit, it loses what was used least lately.
#ifndef KSPLIT_TOOLCHAIN_CACHE_H
#define KSPLIT_TOOLCHAIN_CACHE_H

#include "support/Process.h"
#include "support/Trees.h"
#include <optional>

namespace ksplit::toolchain {

/// A key.
std::string digest(const Arguments &Words, const FileContents &Files = {});

std::optional<std::string> recall(const std::string &Key);
/// A cache that cannot be written costs time and nothing else.
void remember(const std::string &Key, llvm::StringRef Content);

/// A folder that holds what \p Files has below \p Root. The same files get the
/// same folder, so that a compiler cache knows them again.
llvm::Expected<std::string> keepTree(const FileTree &Files,
                                     const std::string &Root);
/// Whether a folder from keepTree is still there. If so, it stays for a while.
bool renewTree(const std::string &Folder);
/// Whether a path or a flag leads into such a folder.
bool namesKeptTree(llvm::StringRef Text);

} // namespace ksplit::toolchain

#endif
