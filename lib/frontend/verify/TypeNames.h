// The types in frames, and in the declarations that ksplit writes in a stage.
#ifndef KSPLIT_FRONTEND_VERIFY_TYPENAMES_H
#define KSPLIT_FRONTEND_VERIFY_TYPENAMES_H

#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// ksplit spells a type from the global namespace on. These are the first words
/// of the names in \p Draft that find something nearer instead.
std::vector<std::pair<clang::SourceLocation, const clang::NamedDecl *>>
findHiddenTypes(const clang::NamespaceDecl *Draft,
                llvm::function_ref<bool(clang::SourceLocation)> IsUserText);

} // namespace ksplit::frontend

#endif
