// An asm statement, as one intrinsic whose result goes to every output.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_ASMSTATEMENTS_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_ASMSTATEMENTS_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

Expression lowerAssembly(Activation &Current, const clang::GCCAsmStmt *Source);

} // namespace ksplit::frontend

#endif
