// Notes a kernel's tables of constants, and the text of the functions on the
// way to them or into another file. A stage calls copies of those, as the
// user's own may not change.
#ifndef KSPLIT_FRONTEND_TABLES_ROUTINES_H
#define KSPLIT_FRONTEND_TABLES_ROUTINES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Fills Kernel::Tables and Kernel::Routines.
void describeTables(Activation &Root);

} // namespace ksplit::frontend

#endif
