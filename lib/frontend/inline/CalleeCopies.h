// The body of a call: a copy of the callee, ready to be expanded in place, or a
// summary of it.
#ifndef KSPLIT_FRONTEND_INLINE_CALLEECOPIES_H
#define KSPLIT_FRONTEND_INLINE_CALLEECOPIES_H

#include "frontend/inline/Parameters.h"

namespace ksplit::frontend {

/// Appends a constructor's initializers and the function's statements to \p
/// Body.
void lowerCalleeBody(Activation &Current, Statement &Body);
/// Gives the call its own copy of the callee, or a summary of it. \p Source is
/// null for a destructor. \p Indirection says how a callee that the call does
/// not name is reached.
Expression lowerCallee(Activation &Current, const clang::FunctionDecl *Declared,
                       std::vector<Binding> Bindings, const clang::Expr *Source,
                       const char *Indirection = nullptr);

} // namespace ksplit::frontend

#endif
