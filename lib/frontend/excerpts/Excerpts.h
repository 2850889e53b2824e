// Gathers the declarations that a copy of a function needs in another source
// file. It goes mostly by names, and frontend/verify judges the outcome.
#ifndef KSPLIT_FRONTEND_EXCERPTS_EXCERPTS_H
#define KSPLIT_FRONTEND_EXCERPTS_EXCERPTS_H

#include "frontend/source/SourceText.h"
#include "model/Excerpt.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

model::Excerpt excerptOf(const clang::FunctionDecl *Function, SourceText &Text);

} // namespace ksplit::frontend

#endif
