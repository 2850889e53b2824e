// A virtual call, or one through a pointer, is modelled as a choice among all
// the functions that it can reach, each of which stays a call. Without -rdc a
// source file's device code is a whole program, so they are all in the file.
#ifndef KSPLIT_FRONTEND_INLINE_INDIRECTCALLS_H
#define KSPLIT_FRONTEND_INLINE_INDIRECTCALLS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// \p Object is what \p Method is called on, and \p Arguments are the rest.
Expression lowerVirtualCall(Activation &Current, const clang::CallExpr *Source,
                            const clang::CXXMethodDecl *Method,
                            const clang::Expr *Object,
                            llvm::ArrayRef<const clang::Expr *> Arguments);

/// Of the object at \p Address, whose class may be derived from \p Type.
Expression lowerAnyDestruction(Activation &Current, Expression Address,
                               clang::QualType Type, clang::SourceLocation At);

Expression lowerPointerCall(Activation &Current, const clang::CallExpr *Source);

} // namespace ksplit::frontend

#endif
