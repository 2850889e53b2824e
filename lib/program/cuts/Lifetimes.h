// A temporary lives to the end of its expression. An expanded call is several
// statements, so there it ends sooner.
#ifndef KSPLIT_PROGRAM_CUTS_LIFETIMES_H
#define KSPLIT_PROGRAM_CUTS_LIFETIMES_H

#include "analysis/flow/Facts.h"

namespace ksplit::program {

/// True if expanding the call could leave a pointer or a reference dangling.
bool outlivesTemporary(analysis::Facts &Analysis, model::CallId Id);

} // namespace ksplit::program

#endif
