// The device functions of a source file that can be called without their name.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_TARGETTABLE_H
#define KSPLIT_FRONTEND_LOWER_STATE_TARGETTABLE_H

#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/SetVector.h"

namespace ksplit::frontend {

class TargetTable {
public:
  using Functions = std::vector<const clang::FunctionDecl *>;

  /// Reads the whole file.
  explicit TargetTable(clang::ASTContext &Context);

  /// \p Method and those that override it, but for the pure ones.
  Functions overridersOf(const clang::CXXMethodDecl *Method) const;
  /// Those of that type whose address is taken.
  Functions pointeesOf(clang::QualType Function) const;
  /// True if a cast gives that type to a function of another.
  bool isForcedOnOthers(clang::QualType Function) const;

private:
  class Collector;

  llvm::SetVector<const clang::CXXMethodDecl *> Virtual;
  llvm::SetVector<const clang::FunctionDecl *> Addressed;
  std::vector<clang::QualType> Forced;
};

} // namespace ksplit::frontend

#endif
