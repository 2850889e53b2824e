// Binds a call's arguments, as declarations that can stand in an expansion.
#ifndef KSPLIT_FRONTEND_INLINE_PARAMETERS_H
#define KSPLIT_FRONTEND_INLINE_PARAMETERS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// One parameter of a call, or its object.
struct Binding {
  const clang::ParmVarDecl *Parameter = nullptr;
  std::string Name;
  clang::QualType Type;
  const clang::Expr *Argument = nullptr;
  /// For an object that no expression names.
  std::optional<Expression> Address;
  /// The earlier arguments that a pack has made of the same text.
  unsigned Element = 0;
};

/// Appends to \p Bindings.
void bindArguments(const clang::FunctionDecl *Callee,
                   llvm::ArrayRef<const clang::Expr *> Arguments,
                   std::vector<Binding> &Bindings);

/// For an argument that the call does not spell. Empty if there is none.
std::string omittedText(Activation &Current, const clang::Expr *Argument);
Statement bindParameter(Activation &Current, const Binding &Bound,
                        const std::string &Name, Activation &Callee);
/// Appends a declaration for each parameter to \p Body.
void bindParameters(Activation &Current, std::vector<Binding> &Bindings,
                    Activation &Callee, Statement &Body);

} // namespace ksplit::frontend

#endif
