// The names by which the device linker knows functions and variables.
#ifndef KSPLIT_FRONTEND_LOWER_LINKNAMES_H
#define KSPLIT_FRONTEND_LOWER_LINKNAMES_H

#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// The name by which the device code knows a function, a variable or a class.
std::string mangledName(const clang::NamedDecl *Declaration);
/// Empty unless another source file can name the same object.
std::string linkNameOf(const clang::VarDecl *Global);

} // namespace ksplit::frontend

#endif
