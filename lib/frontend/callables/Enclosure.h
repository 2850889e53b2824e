// What a host's lambda sees of the function around it, declared again where the
// lambda is expanded.
#ifndef KSPLIT_FRONTEND_CALLABLES_ENCLOSURE_H
#define KSPLIT_FRONTEND_CALLABLES_ENCLOSURE_H

#include "frontend/inline/Parameters.h"

namespace ksplit::frontend {

/// Takes the lambdas of host code out of \p Bindings, as their captures are the
/// kernel's parameters. Returns whether there were any.
bool dropClosures(Activation &Current, std::vector<Binding> &Bindings);

/// Before the text of \p Callee is relocated: names its `this`.
void nameSelf(Activation &Callee);

/// After its parameters are bound: its captures, and the constants, aliases and
/// `using` lines around it. None unless it is such a lambda.
std::vector<Statement> declareEnclosure(Activation &Callee);

} // namespace ksplit::frontend

#endif
