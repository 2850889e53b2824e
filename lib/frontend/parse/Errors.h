// How far each of Clang's errors reaches. Clang drops, without a word, the
// statements that use a declaration it rejected, or picks another overload.
#ifndef KSPLIT_FRONTEND_PARSE_ERRORS_H
#define KSPLIT_FRONTEND_PARSE_ERRORS_H

#include "frontend/source/SourceText.h"
#include "clang/AST/ASTContext.h"

namespace ksplit::frontend {

struct ParseError {
  clang::SourceLocation At;
  std::string Message;
  bool AffectsAll = false;
  /// A function that uses one of these is affected, as is one that holds At.
  llvm::DenseSet<const clang::IdentifierInfo *> Names;
  /// Clang has no complaint, but nvcc reads this line otherwise. Its names
  /// start as those that nvcc reads, and it counts in a system header too.
  bool IsDifference = false;
  bool HasOperator = false;
  std::string Remedy;
};

/// An error within a function's body affects only that function. What \p
/// IsClangs holds for cannot be affected.
void findReach(llvm::MutableArrayRef<ParseError> Errors,
               llvm::function_ref<bool(clang::SourceLocation)> IsClangs,
               clang::ASTContext &Context, SourceText &Text);

/// Whether the text of \p Function is affected.
bool reaches(const ParseError &Error, clang::SourceRange Function,
             SourceText &Text);

} // namespace ksplit::frontend

#endif
