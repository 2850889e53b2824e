// Clang and nvcc mangle some names differently: internal linkage, and the
// dependent types in the signature of a function template.
#ifndef KSPLIT_TOOLCHAIN_MANGLEDNAMES_H
#define KSPLIT_TOOLCHAIN_MANGLEDNAMES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace ksplit::toolchain {

/// How much is kept of each function in a name, also of one that only encloses
/// a lambda in a template argument.
enum class Detail { Parameters, NameOnly };

/// The demangled name of a function or a type, in the parts on which both
/// agree. \p Mangled itself if it is no mangled name.
std::string comparableName(llvm::StringRef Mangled, Detail Kept);

/// Whether the mangled name of a function has that of \p Type within it.
bool mentionsType(llvm::StringRef Function, llvm::StringRef Type, Detail Kept);

/// With its namespaces, and with no template arguments.
std::string plainNameOf(llvm::StringRef Mangled);

} // namespace ksplit::toolchain

#endif
