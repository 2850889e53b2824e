// Parses as `parse` does, but shows the syntax tree and fills no model.
#ifndef KSPLIT_FRONTEND_PARSE_INSPECTION_H
#define KSPLIT_FRONTEND_PARSE_INSPECTION_H

#include "frontend/source/SourceText.h"
#include "toolchain/Nvcc.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

struct TracedError {
  std::string Message;
  /// Its own place, and then those that asked for the instances around it.
  std::vector<clang::SourceLocation> Trace;
};

struct Inspection {
  clang::ASTContext &Context;
  SourceText &Text;
  /// With the instances of templates.
  llvm::ArrayRef<const clang::FunctionDecl *> Kernels;
  llvm::ArrayRef<TracedError> Errors;
};

using Inspector = llvm::function_ref<void(const Inspection &)>;

/// \p Texts stand in for their files. If they need allowances for nvcc's
/// dialect, \p Look is called again, and its last call counts.
llvm::Error inspect(const toolchain::Compilation &How,
                    const toolchain::Implied &Settings, FileContents Texts,
                    Inspector Look);

} // namespace ksplit::frontend

#endif
