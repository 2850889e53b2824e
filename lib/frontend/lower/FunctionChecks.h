// What keeps a whole function from being read, or its text from being moved.
#ifndef KSPLIT_FRONTEND_LOWER_FUNCTIONCHECKS_H
#define KSPLIT_FRONTEND_LOWER_FUNCTIONCHECKS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Refuses the kernel or the text of the function, and adds the macros it uses.
/// Without \p MayEdit, its text is to be copied as it is.
void examineFunction(Activation &Current, std::set<model::MacroUse> &Macros,
                     bool MayEdit = true);

} // namespace ksplit::frontend

#endif
