// Finds the kernels and the launches in the user's files.
#ifndef KSPLIT_FRONTEND_PARSE_FINDER_H
#define KSPLIT_FRONTEND_PARSE_FINDER_H

#include "frontend/callables/Libraries.h"
#include "frontend/launches/Launches.h"
#include "llvm/ADT/SetVector.h"

namespace ksplit::frontend {

struct Findings {
  llvm::SetVector<const clang::FunctionDecl *> Kernels;
  /// Instances of kernel templates that Clang gave up on.
  llvm::SetVector<const clang::FunctionDecl *> Abandoned;
  llvm::SetVector<const clang::FunctionDecl *> Exported;
  std::vector<KernelUse> Uses;
  std::vector<const clang::StringLiteral *> Quoted;
  std::vector<Handover> Handovers;
};

Findings findKernels(clang::ASTContext &Context);

} // namespace ksplit::frontend

#endif
