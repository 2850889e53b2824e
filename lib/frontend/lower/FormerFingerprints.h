// A fingerprint follows the model. Stored files of format 1 have fingerprints
// of a model that showed some forms of C++ otherwise.
#ifndef KSPLIT_FRONTEND_LOWER_FORMERFINGERPRINTS_H
#define KSPLIT_FRONTEND_LOWER_FORMERFINGERPRINTS_H

#include "model/Kernel.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// True if \p Root, or a function that it reaches, has such a form.
bool hadOtherFingerprint(const clang::FunctionDecl *Root,
                         const model::Kernel &Model);

} // namespace ksplit::frontend

#endif
