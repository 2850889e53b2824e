// Starts a statement of the model, with the text that belongs to it.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_STATEMENTTEXT_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_STATEMENTTEXT_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Invalid where statements get no text.
Span spanOf(Activation &Current, const clang::Stmt *Source);
/// Numbers a statement, and gives it the text of \p Source if that is valid.
Statement startStatement(Activation &Current, model::Shape Kind,
                         clang::SourceLocation At, Span Source);
/// Of the local names that \p Source spells.
void addMentions(Activation &Current, Span Source, Statement &Lowered);
/// A statement that does what \p Lower returns. The calls in that can be
/// expanded if \p Source is valid.
Statement lowerCode(Activation &Current, clang::SourceLocation At, Span Source,
                    llvm::function_ref<Expression()> Lower,
                    llvm::StringRef Prefix = "", llvm::StringRef Suffix = "");

model::Origin originOf(Activation &Current, Span Source);

} // namespace ksplit::frontend

#endif
