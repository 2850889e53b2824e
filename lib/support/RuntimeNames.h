// The runtime's folder, namespace and macros all carry its version.
#ifndef KSPLIT_SUPPORT_RUNTIMENAMES_H
#define KSPLIT_SUPPORT_RUNTIMENAMES_H

#include "llvm/ADT/Twine.h"
#include <string>

namespace ksplit {

/// The headers in lib/runtime spell it out.
constexpr unsigned RuntimeVersion = 2;

inline std::string runtimeVersionFolder() {
  return "v" + std::to_string(RuntimeVersion);
}

inline std::string runtimeNamespace() {
  return "ksplit" + std::to_string(RuntimeVersion);
}

/// Qualifies the name that \p Text starts with.
inline std::string inRuntime(const llvm::Twine &Text) {
  return runtimeNamespace() + "::" + Text.str();
}

/// Gives its prefix to the macro that \p Text starts with.
inline std::string runtimeMacro(const llvm::Twine &Text) {
  return "KSPLIT" + std::to_string(RuntimeVersion) + "_" + Text.str();
}

} // namespace ksplit

#endif
