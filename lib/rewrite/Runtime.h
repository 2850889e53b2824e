// The copy of the runtime's headers in the user's tree.
#ifndef KSPLIT_REWRITE_RUNTIME_H
#define KSPLIT_REWRITE_RUNTIME_H

#include "support/Files.h"
#include <set>

namespace ksplit::rewrite {

/// The folder of this version's headers.
std::string runtimeIn(const std::string &Root);

/// Each header starts with its checksum.
llvm::Error addRuntime(const std::string &Root, FileContents &Files);

/// The versions that \p Text includes. The empty name is that of 0c50b8d, which
/// had no folder of its own.
std::set<std::string> runtimesOf(llvm::StringRef Text);

/// Whether \p Text is a header of the runtime as some ksplit wrote it.
bool isUneditedRuntime(llvm::StringRef Text);

/// The headers of all versions that ksplit wrote into \p Root, and none that
/// the user added. Fails if one has been edited.
llvm::Expected<std::set<std::string>> findRuntime(const std::string &Root);

} // namespace ksplit::rewrite

#endif
