// The functions that a kernel calls.
#ifndef KSPLIT_FRONTEND_LOWER_CALLEES_H
#define KSPLIT_FRONTEND_LOWER_CALLEES_H

#include "clang/AST/Expr.h"

namespace ksplit::frontend {

/// Also through a pointer that is a constant.
const clang::FunctionDecl *calleeOf(const clang::CallExpr *Source,
                                    const clang::ASTContext &Context);

/// The function or the constructor that \p Node calls, if it is a call.
const clang::FunctionDecl *calledBy(const clang::Stmt *Node,
                                    const clang::ASTContext &Context);

/// \p Root and all that it calls, but for trivial members. Each is given by its
/// definition, if it has one.
std::vector<const clang::FunctionDecl *>
reachableFrom(const clang::FunctionDecl *Root);

} // namespace ksplit::frontend

#endif
