// A function that calls itself has no last copy. So one copy, which stays a
// call, stands for all further levels: the inner call adds its arguments to the
// values of that copy's parameters, and takes its result. The copy's statements
// then count as running in any order, as within the reach of a goto.
#ifndef KSPLIT_FRONTEND_INLINE_RECURSION_H
#define KSPLIT_FRONTEND_INLINE_RECURSION_H

#include "frontend/inline/Parameters.h"

namespace ksplit::frontend {

/// Nothing if no copy of \p Callee that is being lowered can stand for the
/// call.
std::optional<Expression> lowerReentry(Activation &Current,
                                       const clang::FunctionDecl *Callee,
                                       llvm::ArrayRef<Binding> Bindings,
                                       clang::SourceLocation At);

/// For a copy that has been entered again. Refuses the kernel if the order of
/// the levels' statements may matter to other threads.
void finishRecursion(Activation &Copy, Statement &Body);

} // namespace ksplit::frontend

#endif
