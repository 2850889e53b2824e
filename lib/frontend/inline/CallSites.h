// Where a call stands in its statement's text, and whether it can be expanded
// there.
#ifndef KSPLIT_FRONTEND_INLINE_CALLSITES_H
#define KSPLIT_FRONTEND_INLINE_CALLSITES_H

#include "frontend/inline/Parameters.h"

namespace ksplit::frontend {

void placeAt(Activation &Current, Span Written, model::Call &Site);
/// Returns why the call cannot be expanded. Otherwise it notes where it stands.
std::optional<Diagnostic> placeInText(Activation &Current,
                                      const clang::FunctionDecl *Callee,
                                      const clang::Expr *Source,
                                      llvm::ArrayRef<Binding> Bindings,
                                      model::Call &Site);
/// What stands for the call once it is expanded.
std::string resultText(Activation &Current, const clang::Expr *Source,
                       clang::QualType Type, const std::string &Name);
/// Adds the call to the model. Returns the code that runs it and reads its
/// result.
Expression finishCall(Activation &Current, model::Call Site,
                      Expression Arguments);

} // namespace ksplit::frontend

#endif
