// The user's lambda or functor among a kernel's template arguments, and its
// name.
#ifndef KSPLIT_FRONTEND_CALLABLES_NAMING_H
#define KSPLIT_FRONTEND_CALLABLES_NAMING_H

#include "frontend/source/SourceText.h"
#include "model/Kernel.h"
#include "clang/AST/DeclCXX.h"

namespace ksplit::frontend {

/// The user's call operators, of \p Kernel's template arguments, that it runs.
/// Wrappers are written before what they wrap, so the last one names it.
std::vector<const clang::CXXMethodDecl *>
operatorsOf(const clang::FunctionDecl *Kernel);

/// True if a template argument of \p Kernel is or holds any class with a call
/// operator, a library's too.
bool takesCallable(const clang::FunctionDecl *Kernel);

/// Gives \p Model the names and the place of the callable.
void nameByCallable(model::Kernel &Model, const clang::CXXMethodDecl *Operator,
                    SourceText &Text);

/// "this lambda" or "this functor".
const char *thisCallable(const clang::CXXMethodDecl *Operator);

/// Replaces the places of the lambdas in \p Printed, the name of \p Kernel, by
/// their names.
void nameLambdas(const clang::FunctionDecl *Kernel,
                 const clang::PrintingPolicy &Policy, std::string &Printed);

} // namespace ksplit::frontend

#endif
