// Library calls and the other forms with no body to look into.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_LIBRARYCALLS_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_LIBRARYCALLS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Nothing if the body of \p Callee decides.
std::optional<Expression> lowerLibraryCall(Activation &Current,
                                           const clang::CallExpr *Source,
                                           const clang::FunctionDecl *Callee);
/// new, delete, ({ ... }) and the atomic builtins.
Expression lowerSpecialForm(Activation &Current, const clang::Expr *Source);

} // namespace ksplit::frontend

#endif
