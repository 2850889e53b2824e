// Turns the AST of one kernel into the model. state/ has what is known while
// that is done, and statements/, expressions/ and ../inline lower the parts.
#ifndef KSPLIT_FRONTEND_LOWER_KERNELS_H
#define KSPLIT_FRONTEND_LOWER_KERNELS_H

#include "frontend/parse/Errors.h"
#include "frontend/source/SourceText.h"
#include "clang/AST/DeclCXX.h"

namespace ksplit::frontend {

/// \p Qualified are the names that an earlier attempt at the stages has shown
/// to need their scope.
std::shared_ptr<const model::Kernel>
lowerKernel(const clang::FunctionDecl *Kernel, SourceText &Text,
            llvm::ArrayRef<ParseError> Errors,
            const std::set<std::string> &Qualified, bool IsLaunchedAlone);
/// Likewise, but moved to the end of the file and named after \p Operator. Its
/// template arguments are written in.
std::shared_ptr<model::Kernel>
lowerRunner(const clang::FunctionDecl *Kernel,
            const clang::CXXMethodDecl *Operator, model::Callable Runs,
            SourceText &Text, llvm::ArrayRef<ParseError> Errors,
            const std::set<std::string> &Qualified);
/// All that a wrapper needs which only hands the launches on.
std::shared_ptr<const model::Kernel>
lowerSignature(const clang::FunctionDecl *Kernel, SourceText &Text);
/// In place of a kernel, for its weight and its markers.
std::shared_ptr<model::Kernel>
lowerOperator(const clang::CXXMethodDecl *Operator, SourceText &Text,
              llvm::ArrayRef<ParseError> Errors);

/// For a device function that other source files can call.
model::Export lowerExport(const clang::FunctionDecl *Function, SourceText &Text,
                          llvm::ArrayRef<ParseError> Errors);

} // namespace ksplit::frontend

#endif
