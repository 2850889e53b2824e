// Loops. A condition with calls in it moves into the body, where they can be
// expanded: `while (step(p))` is modelled as `while (true) if (!step(p))
// break;`.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_LOOPS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_LOOPS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Statement lowerLoop(Activation &Current, const clang::Stmt *Source, Span Whole);
/// All of \p Parts as one statement with no text.
Statement lowerHeaderPart(Activation &Current, clang::SourceLocation At,
                          llvm::ArrayRef<const clang::Stmt *> Parts);
Statement lowerLoopBody(Activation &Current, const clang::Stmt *Source,
                        Span Before, model::StatementId Loop);

} // namespace ksplit::frontend

#endif
