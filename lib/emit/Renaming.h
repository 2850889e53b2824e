// Has the user's text call copies of functions. It goes by names alone, and
// frontend/verify judges the outcome.
#ifndef KSPLIT_EMIT_RENAMING_H
#define KSPLIT_EMIT_RENAMING_H

#include "llvm/ADT/StringRef.h"
#include <map>
#include <string>

namespace ksplit::emit {

/// The name of each copy, by that of its function.
using CopyNames = std::map<std::string, std::string, std::less<>>;

/// `a::f(x) + s.f(x)` becomes `copy(x) + s.f(x)`. A call that a macro writes
/// stays one of the original.
std::string renamed(llvm::StringRef Text, const CopyNames &Copies);

} // namespace ksplit::emit

#endif
