// An expanded call copies its result where the original builds it in place.
// That is the same only if a copy is all that the type's constructors make.
#ifndef KSPLIT_FRONTEND_INLINE_COPYING_H
#define KSPLIT_FRONTEND_INLINE_COPYING_H

#include "clang/AST/Type.h"

namespace ksplit::frontend {

/// True if copying or moving an object of \p Type sets each member to the
/// other's, and does no more.
bool copiesPlainly(clang::QualType Type);

} // namespace ksplit::frontend

#endif
