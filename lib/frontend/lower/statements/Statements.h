// Blocks, and the statements in them by their kinds.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_STATEMENTS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_STATEMENTS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Statement lowerBlock(Activation &Current, const clang::CompoundStmt *Source);
/// The body of an `if` or a loop, as a Block whether or not it has braces.
Statement lowerBranch(Activation &Current, const clang::Stmt *Source,
                      Span Before);
Statement lowerByKind(Activation &Current, const clang::Stmt *Source,
                      Span Whole);
Statement lowerStatement(Activation &Current, const clang::Stmt *Source);

} // namespace ksplit::frontend

#endif
