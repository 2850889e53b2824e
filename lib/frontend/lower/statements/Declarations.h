// Declarations of variables and of other local names.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_DECLARATIONS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_DECLARATIONS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Declares \p Variable, and initializes it if there is an \p Initializer.
Expression lowerDefinition(Activation &Current, VariableId Variable,
                           clang::QualType Type,
                           const clang::Expr *Initializer);
/// \p Name is for a variable that the compiler has made up.
Statement lowerDeclaration(Activation &Current, const clang::Decl *Declared,
                           llvm::StringRef Name = "");
Statement lowerDeclarations(Activation &Current,
                            const clang::DeclStmt *Declarations, Span Source);

} // namespace ksplit::frontend

#endif
