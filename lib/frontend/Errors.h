// How far each of Clang's errors reaches. Clang drops, without a word, the
// statements that use a declaration it rejected, or picks another overload.
#ifndef KSPLIT_FRONTEND_ERRORS_H
#define KSPLIT_FRONTEND_ERRORS_H

#include "frontend/SourceText.h"
#include "clang/AST/ASTContext.h"

namespace ksplit::frontend {

struct ParseError {
  clang::SourceLocation At;
  std::string Message;
  bool AffectsAll = false;
  /// A function that uses one of these is affected, as is one that holds At.
  llvm::DenseSet<const clang::IdentifierInfo *> Names;
};

/// An error within one of \p Bodies affects only that function.
void findReach(llvm::MutableArrayRef<ParseError> Errors,
               llvm::ArrayRef<clang::SourceRange> Bodies,
               clang::ASTContext &Context, SourceText &Text);

/// Whether the text of \p Function is affected.
bool reaches(const ParseError &Error, clang::SourceRange Function,
             SourceText &Text);

} // namespace ksplit::frontend

#endif
