// The classes whose padding a kernel can pass on or look at, as memset, memcpy
// and stores of whole objects do. That of all others is never carried.
#ifndef KSPLIT_FRONTEND_LOWER_PADDING_H
#define KSPLIT_FRONTEND_LOWER_PADDING_H

#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/DenseSet.h"

namespace ksplit::frontend {

class PaddedClasses {
public:
  /// Reads \p Root and all that it calls.
  explicit PaddedClasses(const clang::FunctionDecl *Root);

  /// True if an object of \p Type holds one of those classes.
  bool showsPadding(clang::QualType Type) const;

private:
  void add(clang::QualType Type);
  void examine(const clang::Stmt *Source);

  llvm::DenseSet<const clang::CXXRecordDecl *> Classes;
};

} // namespace ksplit::frontend

#endif
