// Turns the AST of one kernel into the model. state/ has what is known while
// that is done, and statements/, expressions/ and ../inline lower the parts.
#ifndef KSPLIT_FRONTEND_LOWER_KERNELS_H
#define KSPLIT_FRONTEND_LOWER_KERNELS_H

#include "frontend/lower/Callables.h"
#include "frontend/parse/Errors.h"
#include "frontend/source/SourceText.h"

namespace ksplit::frontend {

/// \p Qualified are the names that an earlier attempt at the stages has shown
/// to need their scope.
std::shared_ptr<const model::Kernel>
lowerKernel(const clang::FunctionDecl *Kernel, SourceText &Text,
            llvm::ArrayRef<ParseError> Errors,
            const std::set<std::string> &Qualified, bool IsLaunchedAlone);
/// For its weight and its markers. It has an Obstacle.
std::shared_ptr<const model::Kernel>
lowerCallable(const LibraryCallable &Run, SourceText &Text,
              llvm::ArrayRef<ParseError> Errors);

/// For a device function that other source files can call.
model::Export lowerExport(const clang::FunctionDecl *Function, SourceText &Text,
                          llvm::ArrayRef<ParseError> Errors);

} // namespace ksplit::frontend

#endif
