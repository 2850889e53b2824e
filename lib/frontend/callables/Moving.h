// The stages of a callable stand at the end of the source file, in the
// callable's namespace. All that they name is declared by then.
#ifndef KSPLIT_FRONTEND_CALLABLES_MOVING_H
#define KSPLIT_FRONTEND_CALLABLES_MOVING_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// After the libraries' descriptions, which the stages see too.
clang::SourceLocation pointAtEnd(const SourceText &Text);

/// Before the body is lowered: the place, the parameters and the Site.
void moveToEnd(Activation &Root, const clang::CXXMethodDecl *Operator);
/// After it: refuses the kernel if a stage would need a lambda itself.
void finishMoved(Activation &Root);

} // namespace ksplit::frontend

#endif
