// Tells an edit of C++ code from a change of its layout.
#ifndef KSPLIT_SUPPORT_CHECKSUM_H
#define KSPLIT_SUPPORT_CHECKSUM_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace ksplit {

/// Each is a part of \p Text.
std::vector<llvm::StringRef> tokensOf(const std::string &Text);
std::vector<llvm::StringRef> commentsOf(const std::string &Text);

/// Sixteen digits, which follow every token and every word of a comment, in
/// their order. They do not follow what git and clang-format change: blanks,
/// line endings, the breaks in comments and strings, braces around one
/// statement, the side of a `const`, the comment that closes a namespace, and
/// the order of adjacent #include lines.
///
/// Users' files hold these checksums, so the function must never change.
std::string checksumOfCode(llvm::StringRef Code);

/// Sixteen digits, which follow every byte.
std::string checksumOfBytes(llvm::StringRef Bytes);

} // namespace ksplit

#endif
