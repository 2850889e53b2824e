// A stage has none of the attributes of the kernel or of the variables that it
// declares again, so each must be known not to matter.
#ifndef KSPLIT_FRONTEND_LOWER_ATTRIBUTES_H
#define KSPLIT_FRONTEND_LOWER_ATTRIBUTES_H

#include "frontend/parse/Errors.h"

namespace ksplit::frontend {

/// Clang passes over an attribute that it does not know. This makes it an
/// error, which reaches the kernels that use the declaration.
void reportUnknownAttributes(clang::Preprocessor &Macros);
/// The refusal, if \p Error is one of those.
std::optional<Diagnostic>
asUnknownAttribute(const ParseError &Error,
                   const clang::SourceManager &Sources);

/// Among those that Clang knows: of \p Function if it is a kernel, and of the
/// variables that it declares or names.
std::optional<Diagnostic>
findUnknownAttribute(const clang::FunctionDecl *Function);

} // namespace ksplit::frontend

#endif
