// Expressions that name an object: where it is, and loading it.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_ADDRESSES_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_ADDRESSES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Expression variableAddress(Activation &Current,
                           const clang::ValueDecl *Declaration);
Expression thisPointer(Activation &Current, const clang::Expr *Source);
Expression elementAddress(Activation &Current, Expression Base,
                          const clang::Expr *Index, clang::QualType Element,
                          int Direction = 1);
Expression baseAddress(const clang::ASTContext &Context,
                       const clang::CastExpr *Source, Expression Object);
Expression lowerAddress(Activation &Current, const clang::Expr *Source);
Expression lowerLoad(Activation &Current, const clang::Expr *Source);

} // namespace ksplit::frontend

#endif
