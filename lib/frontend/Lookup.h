// What a name finds in a stage, which stands later than the text that it holds,
// and perhaps in another namespace.
#ifndef KSPLIT_FRONTEND_LOOKUP_H
#define KSPLIT_FRONTEND_LOOKUP_H

#include "clang/AST/Expr.h"
#include "llvm/ADT/MapVector.h"

namespace ksplit::frontend {

/// A declaration that a name did not find where it was written, and finds in a
/// stage that stands after Since.
struct Rival {
  const clang::NamedDecl *Found;
  clang::SourceLocation Since;
};

/// For the names in one function's body.
class Lookup {
public:
  using Operands = llvm::ArrayRef<const clang::Expr *>;

  /// \p Opened are the namespaces that its callers' bodies are using.
  Lookup(const clang::FunctionDecl *Writer, const clang::FunctionDecl *Kernel,
         llvm::ArrayRef<const clang::DeclContext *> Opened);

  /// \p Chosen is null for a built-in operator.
  std::vector<Rival> rivalsOf(clang::DeclarationName Name,
                              const clang::NamedDecl *Chosen,
                              Operands Arguments) const;
  /// True if only the function's own namespace shows it this operator.
  bool loses(const clang::FunctionDecl *Chosen, Operands Arguments) const;

private:
  /// The namespaces that a plain name is looked for in, each with the point
  /// from which it is.
  using Reach = llvm::SmallMapVector<const clang::DeclContext *,
                                     clang::SourceLocation, 8>;

  void open(const clang::DeclContext *Scope, clang::SourceLocation Since,
            Reach &Out) const;
  /// An invalid location is before all others.
  bool isBefore(clang::SourceLocation First,
                clang::SourceLocation Second) const;
  clang::SourceLocation later(clang::SourceLocation First,
                              clang::SourceLocation Second) const;

  const clang::FunctionDecl *Writer;
  const clang::FunctionDecl *Kernel;
  const clang::SourceManager &Sources;
  Reach FromWriter;
  Reach FromKernel;
};

/// False if \p Other fits one of the operands worse than what was chosen for
/// them.
bool mayBePreferred(const clang::NamedDecl *Other, Lookup::Operands Operands);

} // namespace ksplit::frontend

#endif
