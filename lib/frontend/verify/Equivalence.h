// Whether a declaration or a type in a stage is that of the source. Both are in
// one syntax tree, so most are the very same. The rest are the stage's copies
// of local declarations, and what is built from those.
#ifndef KSPLIT_FRONTEND_VERIFY_EQUIVALENCE_H
#define KSPLIT_FRONTEND_VERIFY_EQUIVALENCE_H

#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {

class Equivalence {
public:
  void addCopy(const clang::Decl *Source, const clang::Decl *Printed) {
    Originals[Printed->getCanonicalDecl()] = Source->getCanonicalDecl();
  }
  /// Null unless \p Printed is a copy.
  const clang::Decl *originalOf(const clang::Decl *Printed) const {
    return Originals.lookup(Printed->getCanonicalDecl());
  }

  bool same(const clang::Decl *Source, const clang::Decl *Printed) const;
  bool same(clang::QualType Source, clang::QualType Printed) const;
  bool sameUnqualified(clang::QualType Source, clang::QualType Printed) const;
  bool same(llvm::ArrayRef<clang::TemplateArgument> Source,
            llvm::ArrayRef<clang::TemplateArgument> Printed) const;

private:
  bool same(const clang::TemplateArgument &Source,
            const clang::TemplateArgument &Printed) const;

  llvm::DenseMap<const clang::Decl *, const clang::Decl *> Originals;
};

/// True for a declaration of lib/runtime.
bool isInRuntime(const clang::Decl *Declared);

} // namespace ksplit::frontend

#endif
