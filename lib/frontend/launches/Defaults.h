// Default arguments, as text that means the same wherever a wrapper is
// declared.
#ifndef KSPLIT_FRONTEND_LAUNCHES_DEFAULTS_H
#define KSPLIT_FRONTEND_LAUNCHES_DEFAULTS_H

#include "frontend/source/SourceText.h"
#include "clang/AST/Expr.h"

namespace ksplit::frontend {

/// Its value if it has one, since macros and overloads change along a file.
/// Empty if there is no such text.
std::string portableText(const clang::Expr *Default,
                         const clang::ASTContext &Context, SourceText &Text);

/// For each parameter. Empty for the last that has none, and all before it.
std::vector<std::string> defaultsOf(const clang::FunctionDecl *Kernel,
                                    SourceText &Text);

} // namespace ksplit::frontend

#endif
