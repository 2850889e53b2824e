// The seals by which a wrapper knows its kernel. lib/runtime/digest.h defines
// them, as the user's program works them out too.
#ifndef KSPLIT_TOOLCHAIN_SEALS_H
#define KSPLIT_TOOLCHAIN_SEALS_H

#include "llvm/ADT/StringRef.h"
#include <set>
#include <string>

namespace ksplit::toolchain {

/// The fat binary in an object file that nvcc made.
std::string fatBinaryOf(llvm::StringRef Object);

/// Of the kernel \p Name and its stages, one for each architecture. With
/// -rdc, \p Linked holds the fat binaries of all files; otherwise it is empty.
std::set<uint64_t> sealsOf(const std::string &Name, llvm::StringRef FatBinary,
                           llvm::StringRef Linked);

} // namespace ksplit::toolchain

#endif
