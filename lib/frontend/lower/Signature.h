// A kernel's name, parameters and template parameters.
#ifndef KSPLIT_FRONTEND_LOWER_SIGNATURE_H
#define KSPLIT_FRONTEND_LOWER_SIGNATURE_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

void describeSignature(Activation &Current);

} // namespace ksplit::frontend

#endif
