// The names that a stage cannot use as they are.
#ifndef KSPLIT_FRONTEND_INLINE_HIDING_H
#define KSPLIT_FRONTEND_INLINE_HIDING_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringMap.h"
#include <set>

namespace ksplit::frontend {

/// For `typedef struct { ... } Name;` too.
llvm::StringRef nameOf(const clang::TagDecl *Tag);

class Hiding {
public:
  /// The names to qualify, as an earlier attempt at the stages has shown.
  std::set<std::string> Qualified;
  /// The stages are no templates, even if the kernel is.
  bool HidesTemplate = false;

  /// Reads \p Kernel and all that it calls.
  explicit Hiding(const clang::FunctionDecl *Kernel);

  /// True if another local type has the name of this one. No qualifier would
  /// help, so ksplit writes no declaration with it.
  bool hidesLocal(const clang::TagDecl *Local) const;

private:
  void addTemplateParameters(const clang::FunctionDecl *Function);
  void add(const clang::Decl *Declared);
  template <typename Range> void addAll(const Range &Declarations) {
    for (const clang::Decl *Item : Declarations)
      add(Item);
  }

  llvm::StringMap<llvm::SmallVector<const clang::NamedDecl *, 1>> Locals;
};

} // namespace ksplit::frontend

#endif
