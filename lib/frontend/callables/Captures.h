// No stage can name the type of a host's lambda, or reach into its closure. So
// a kernel that runs one takes its captures in its place, and those of the
// lambdas among them:
//
//   forallKernel(int n, Body body)      stage(int n, const double *const in)
#ifndef KSPLIT_FRONTEND_CALLABLES_CAPTURES_H
#define KSPLIT_FRONTEND_CALLABLES_CAPTURES_H

#include "frontend/lower/state/Activation.h"

namespace ksplit::frontend {

/// Describes the parameters of a kernel that runs a callable, and tags each
/// lambda where it is written.
void describeCaptures(Activation &Root);

/// A number that nvcc folds into the lambda, although it captures it too.
bool isFolded(const clang::ValueDecl *Captured);
/// How the name of the parameter starts that holds such a number.
std::string heldName(const clang::ValueDecl *Constant);

} // namespace ksplit::frontend

#endif
