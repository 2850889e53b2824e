// Calls, constructors and destructors: which function runs, and on what.
#ifndef KSPLIT_FRONTEND_INLINE_CALLS_H
#define KSPLIT_FRONTEND_INLINE_CALLS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Expression lowerCall(Activation &Current, const clang::CallExpr *Source);
Expression lowerConstruction(Activation &Current, const Expression &Object,
                             const clang::CXXConstructExpr *Source);
/// For `using Base::Base`: passes the parameters on to the base's constructor.
Expression
lowerInheritedConstruction(Activation &Current, const Expression &Object,
                           const clang::CXXInheritedCtorInitExpr *Source);
/// Of an object at the end of its life.
Expression lowerDestruction(Activation &Current, const Expression &Object,
                            clang::QualType Type);

} // namespace ksplit::frontend

#endif
