// Branches and returns.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_BRANCHES_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_BRANCHES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Statement lowerCondition(Activation &Current, const clang::Expr *Test,
                         Span Source);
Statement lowerIf(Activation &Current, const clang::IfStmt *Source, Span Whole);
Statement lowerSwitch(Activation &Current, const clang::SwitchStmt *Source,
                      Span Whole);
/// Assigns what a call returns to \p Result.
Statement lowerResult(Activation &Current, VariableId Result,
                      clang::QualType Type, const clang::Expr *Returned,
                      clang::SourceLocation At, Span Source);
Statement lowerReturn(Activation &Current, const clang::ReturnStmt *Source,
                      Span Whole);

} // namespace ksplit::frontend

#endif
