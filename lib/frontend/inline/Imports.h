// A call into another source file, for model/Linking.h to join.
#ifndef KSPLIT_FRONTEND_INLINE_IMPORTS_H
#define KSPLIT_FRONTEND_INLINE_IMPORTS_H

#include "frontend/inline/Parameters.h"

namespace ksplit::frontend {

/// For a callee with no body in this file.
Expression importCall(Activation &Current, const clang::FunctionDecl *Callee,
                      const std::vector<Binding> &Bindings,
                      clang::SourceLocation At);

} // namespace ksplit::frontend

#endif
