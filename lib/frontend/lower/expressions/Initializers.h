// Initializations, which build a value in the place where it will live.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_INITIALIZERS_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_INITIALIZERS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Expression lowerInitializer(Activation &Current, const Expression &Object,
                            clang::QualType Type, const clang::Expr *Source);

} // namespace ksplit::frontend

#endif
