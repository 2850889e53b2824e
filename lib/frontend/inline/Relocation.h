// Makes a callee's text mean in a stage what it meant where it was written:
// `this` becomes a reference, names from another scope are qualified, and
// template parameters become local aliases. Whether that was enough is for
// frontend/verify to say, which may ask for more names to be qualified.
#ifndef KSPLIT_FRONTEND_INLINE_RELOCATION_H
#define KSPLIT_FRONTEND_INLINE_RELOCATION_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Finds the edits that make a callee's text mean the same in the kernel.
/// Returns the declarations that stand for its template parameters.
std::vector<Statement> relocateText(Activation &Callee);

} // namespace ksplit::frontend

#endif
