// What nvcc has made before, in KSPLIT_CACHE_DIR or the user's cache folder.
#ifndef KSPLIT_TOOLCHAIN_CACHE_H
#define KSPLIT_TOOLCHAIN_CACHE_H

#include "support/Files.h"
#include "support/Process.h"
#include <optional>

namespace ksplit::toolchain {

/// A key.
std::string digest(const Arguments &Words, const FileContents &Files = {});

std::optional<std::string> recall(const std::string &Key);
/// A cache that cannot be written costs time and nothing else.
void remember(const std::string &Key, llvm::StringRef Content);

} // namespace ksplit::toolchain

#endif
