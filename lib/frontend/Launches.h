// Where kernels are launched, and whether each launch can be rewritten.
#ifndef KSPLIT_FRONTEND_LAUNCHES_H
#define KSPLIT_FRONTEND_LAUNCHES_H

#include "frontend/SourceText.h"
#include "clang/AST/ExprCXX.h"

namespace ksplit::frontend {

struct KernelUse {
  const clang::FunctionDecl *Kernel;
  const clang::Expr *Name;
  /// Null if only the kernel's address is taken.
  const clang::CUDAKernelCallExpr *Launch;
  /// Null outside a function.
  const clang::FunctionDecl *Caller;
};

std::vector<model::LaunchSite> describeLaunches(llvm::ArrayRef<KernelUse> Uses,
                                                SourceText &Text);

} // namespace ksplit::frontend

#endif
