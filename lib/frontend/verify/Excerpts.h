// Checks that the copy of a function from another source file means what the
// function means there.
#ifndef KSPLIT_FRONTEND_VERIFY_EXCERPTS_H
#define KSPLIT_FRONTEND_VERIFY_EXCERPTS_H

#include "model/Kernel.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// A stage of \p Kernel calls \p Copy where the source calls \p LinkName.
std::optional<Diagnostic> compareExcerpt(const model::Kernel &Kernel,
                                         const std::string &LinkName,
                                         const clang::FunctionDecl *Copy);

} // namespace ksplit::frontend

#endif
