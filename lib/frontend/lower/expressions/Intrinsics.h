// What the functions of the toolkit and the compiler do, by their exact names.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_INTRINSICS_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_INTRINSICS_H

#include "model/Expression.h"
#include "clang/AST/Decl.h"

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
  model::AtomicKind Update = model::AtomicKind::Other;
};

/// Nothing if its body decides, as for a namesake in another library.
std::optional<Intrinsic> classifyFunction(const clang::FunctionDecl *Callee);
model::Cost costOfMath(llvm::StringRef Name, bool IsDouble);

} // namespace ksplit::frontend

#endif
