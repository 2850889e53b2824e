// A body that several back ends share is often a macro:
//
//   forall(n, [=] __device__(int i) { FLUX_BODY; });
//
// No cut can stand within a macro. But the stages of a lambda are apart from
// its text, so they can come from a second reading, with the macro written out.
#ifndef KSPLIT_FRONTEND_CALLABLES_STATEMENTMACROS_H
#define KSPLIT_FRONTEND_CALLABLES_STATEMENTMACROS_H

#include "frontend/source/SourceText.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// Adds the macros that write several statements of a lambda that \p Kernel
/// runs.
void findStatementMacros(const clang::FunctionDecl *Kernel, SourceText &Text,
                         std::set<model::Expansion> &Out);

/// Puts \p Macros into \p Texts, which gets from \p Read the files that it
/// lacks.
void writeOut(const std::set<model::Expansion> &Macros, const model::Unit &Read,
              FileContents &Texts);

/// Gives \p Read the callables of \p Expanded, which was read with \p Macros
/// written out, unless that reading has gone wrong.
void adoptCallables(const model::Unit &Expanded,
                    const std::set<model::Expansion> &Macros,
                    model::Unit &Read);

} // namespace ksplit::frontend

#endif
