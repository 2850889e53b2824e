// Why a kernel, or the text of one of its functions, is refused.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_REFUSALS_H
#define KSPLIT_FRONTEND_LOWER_STATE_REFUSALS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Diagnostic problemAt(const SourceText &Text, clang::SourceLocation At,
                     Problem Kind, const llvm::Twine &Message,
                     const llvm::Twine &Remedy);
/// The first cause stands.
void refuseKernel(model::Kernel &Model, Diagnostic Cause);
/// A library's own lines would mean nothing to the user.
clang::SourceLocation inUserCode(Activation &Current, clang::SourceLocation At);
Diagnostic unknownEffects(Activation &Current, clang::SourceLocation At,
                          const llvm::Twine &What, const llvm::Twine &Remedy);
/// Refuses the kernel, and stands for code that may do anything.
Expression refuseUnknown(Activation &Current, clang::SourceLocation At,
                         const llvm::Twine &What);
/// Likewise, for a form that the model cannot show.
Expression refuseUnsupported(Activation &Current, clang::SourceLocation At,
                             const llvm::Twine &What);
void refuseInclude(Activation &Current, clang::SourceLocation At);

/// The callee stays a call. \p Why follows "it".
void refuseExpansion(Activation &Callee, clang::SourceLocation At,
                     const llvm::Twine &Why, const llvm::Twine &Remedy);

} // namespace ksplit::frontend

#endif
