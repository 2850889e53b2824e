// The names that a stage may declare, and that would hide a type of the same
// name from the declarations that ksplit writes there.
#ifndef KSPLIT_FRONTEND_HIDING_H
#define KSPLIT_FRONTEND_HIDING_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace ksplit::frontend {

/// For `typedef struct { ... } Name;` too.
llvm::StringRef nameOf(const clang::TagDecl *Tag);

class Hiding {
public:
  /// Reads \p Kernel and all that it calls.
  explicit Hiding(const clang::FunctionDecl *Kernel);

  /// True if a stage may find something other than `::Name` by \p Name.
  bool hidesGlobal(llvm::StringRef Name) const;
  /// True if a stage may find another type by the name of this local one.
  bool hidesLocal(const clang::TagDecl *Local) const;

private:
  void addSignature(const clang::FunctionDecl *Function);
  void add(const clang::Decl *Declared);
  template <typename Range> void addAll(const Range &Declarations) {
    for (const clang::Decl *Each : Declarations)
      add(Each);
  }
  void open(const clang::DeclContext *Scope);

  clang::ASTContext &Context;
  llvm::StringMap<llvm::SmallVector<const clang::NamedDecl *, 1>> Locals;
  llvm::SetVector<const clang::DeclContext *> Namespaces;
};

} // namespace ksplit::frontend

#endif
