// The user's lambdas and functors that a loop template's kernel runs.
#ifndef KSPLIT_FRONTEND_LOWER_CALLABLES_H
#define KSPLIT_FRONTEND_LOWER_CALLABLES_H

#include "frontend/source/SourceText.h"
#include "model/Kernel.h"
#include "clang/AST/DeclCXX.h"

namespace ksplit::frontend {

/// The call operator of the one in \p Kernel's template arguments, or null.
const clang::CXXMethodDecl *callableOf(const clang::FunctionDecl *Kernel);

/// Gives \p Model the callable's name and place, and refuses it.
void nameByCallable(model::Kernel &Model, const clang::FunctionDecl *Kernel,
                    const clang::CXXMethodDecl *Operator, SourceText &Text);

/// Replaces the places of the lambdas in \p Printed, the name of \p Kernel, by
/// their names.
void nameLambdas(const clang::FunctionDecl *Kernel,
                 const clang::PrintingPolicy &Policy, std::string &Printed);

struct LibraryCallable {
  const clang::CXXMethodDecl *Operator;
  /// The first that runs it.
  const clang::FunctionDecl *Kernel;
};

/// What the kernels in system headers are called, and what they run.
struct LibraryKernels {
  std::set<std::string> Names;
  /// In the order of the source.
  std::vector<LibraryCallable> Callables;
};

LibraryKernels findLibraryKernels(const clang::ASTContext &Context);

} // namespace ksplit::frontend

#endif
