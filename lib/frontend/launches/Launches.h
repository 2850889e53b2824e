// Where kernels are launched, and whether each launch can be rewritten.
#ifndef KSPLIT_FRONTEND_LAUNCHES_LAUNCHES_H
#define KSPLIT_FRONTEND_LAUNCHES_LAUNCHES_H

#include "frontend/source/SourceText.h"
#include "clang/AST/ExprCXX.h"

namespace ksplit::frontend {

/// All but the first take a configuration, and then the kernel.
constexpr llvm::StringLiteral LaunchFunctions[] = {
    "cudaLaunchKernel", "cudaLaunchKernelEx", "cudaLaunchKernelExC"};

struct KernelUse {
  const clang::FunctionDecl *Kernel;
  const clang::Expr *Name;
  /// A launch, or a call of one of those. Null for any other use.
  const clang::CallExpr *Launch;
  /// Null outside a function.
  const clang::FunctionDecl *Caller;
  /// It is only asked about, or given attributes.
  bool IsQuery = false;
  /// A query that lib/runtime/loading.cuh does not overload.
  bool LoadsAlone = false;
};

/// True if \p Kernel is launched only where no other instance can be, by a
/// plain <<<...>>> that follows its definition.
bool isLaunchedAlone(const clang::FunctionDecl *Kernel,
                     llvm::ArrayRef<model::LaunchSite> Sites);

/// \p Quoted are the strings that macros made of their arguments.
std::vector<model::LaunchSite>
describeLaunches(llvm::ArrayRef<KernelUse> Uses,
                 llvm::ArrayRef<const clang::StringLiteral *> Quoted,
                 SourceText &Text);

} // namespace ksplit::frontend

#endif
