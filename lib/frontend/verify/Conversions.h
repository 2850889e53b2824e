// An expression as what is written, and the conversions that its place adds.
#ifndef KSPLIT_FRONTEND_VERIFY_CONVERSIONS_H
#define KSPLIT_FRONTEND_VERIFY_CONVERSIONS_H

#include "clang/AST/ExprCXX.h"

namespace ksplit::frontend {

/// Each list starts with the outermost.
struct Converted {
  const clang::Expr *Written = nullptr;
  /// Those that change the value.
  llvm::SmallVector<const clang::CastExpr *, 2> Casts;
  /// Converting constructors and conversion functions.
  llvm::SmallVector<const clang::FunctionDecl *, 1> Functions;
  /// Copy and move constructors.
  llvm::SmallVector<const clang::FunctionDecl *, 1> Copies;
  /// What the innermost conversion function is called on, or null.
  const clang::Expr *Object = nullptr;
};

/// After \p MostFunctions, a conversion function's call counts as written.
Converted takeApart(const clang::Expr *Whole, size_t MostFunctions = SIZE_MAX);

/// The converting constructor or conversion function that \p Step calls, or
/// null.
const clang::FunctionDecl *converterOf(const clang::Stmt *Step);

} // namespace ksplit::frontend

#endif
