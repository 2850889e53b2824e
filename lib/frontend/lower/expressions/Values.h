// Expressions, as values.
#ifndef KSPLIT_FRONTEND_LOWER_EXPRESSIONS_VALUES_H
#define KSPLIT_FRONTEND_LOWER_EXPRESSIONS_VALUES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// For an operand that may not run, or must not run first. No call in it can
/// move before its statement.
Expression lowerGuarded(Activation &Current,
                        llvm::function_ref<Expression()> Lower);
Expression lowerChoice(Activation &Current,
                       const clang::AbstractConditionalOperator *Source,
                       llvm::function_ref<Expression(const clang::Expr *)> Arm);
/// An assignment or an increment, with the new value as its own.
std::optional<Expression> lowerAssignment(Activation &Current,
                                          const clang::Expr *Source);
/// For an expression whose value is not used.
Expression lowerEffects(Activation &Current, const clang::Expr *Source);
Expression lowerValue(Activation &Current, const clang::Expr *Source);

} // namespace ksplit::frontend

#endif
