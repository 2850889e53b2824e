// The runtime's Site tells one lambda, or one instance of a kernel, from all
// others: it has a number for the text, and the template arguments around it.
#ifndef KSPLIT_FRONTEND_CALLABLES_SITES_H
#define KSPLIT_FRONTEND_CALLABLES_SITES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// The Site's own arguments, as they are written within \p Function. Empty if a
/// template parameter around it has no name.
std::string siteWithin(const clang::FunctionDecl *Function,
                       const SourceText &Text);

/// The Site of \p Function for the end of the file. Refuses the kernel if an
/// argument has no name there.
std::string siteOf(Activation &Root, const clang::FunctionDecl *Function);
/// Likewise, for a kernel of frontend/loops.cuh.
std::string siteOfLoop(Activation &Root);

} // namespace ksplit::frontend

#endif
