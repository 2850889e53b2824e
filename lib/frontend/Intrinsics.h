// What CUDA's library functions and PTX instructions do.
#ifndef KSPLIT_FRONTEND_INTRINSICS_H
#define KSPLIT_FRONTEND_INTRINSICS_H

#include "model/Expression.h"
#include "llvm/ADT/StringRef.h"

namespace ksplit::frontend {

enum class MemoryUse {
  /// Writes through its pointers to non-const, as sincos does.
  Results,
  None,
  /// Of the one element at the first argument.
  Loads,
  Stores,
  Updates,
  Copies,
  Fills,
  /// Any extent, through any operand.
  LoadsAny,
  UpdatesAny,
  /// Memory that no operand points to: a texture or a surface.
  LoadsHidden,
  UpdatesHidden,
};

struct Intrinsic {
  model::Traits Does = 0;
  MemoryUse Memory = MemoryUse::Results;
  bool ReadsCarry = false;
  bool WritesCarry = false;
};

/// For a function of the toolkit or the compiler. Nothing if its body decides.
std::optional<Intrinsic> classifyFunction(llvm::StringRef Name);
Intrinsic classifyAssembly(llvm::StringRef Ptx);
model::Cost costOfMath(llvm::StringRef Name, bool IsDouble);

} // namespace ksplit::frontend

#endif
