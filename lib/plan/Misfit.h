// A plan's fault, with the part of the plan that is to blame.
#ifndef KSPLIT_PLAN_MISFIT_H
#define KSPLIT_PLAN_MISFIT_H

#include "support/Diagnostic.h"

namespace ksplit::plan {

/// Set by a function that fails: a path in an entry of the plan file, such as
/// "variants/0/cuts/1". May be null.
using Blame = std::string *;

inline llvm::Error blame(Blame Out, const llvm::Twine &Path,
                         llvm::Error Fault) {
  if (Out)
    *Out = Path.str();
  return Fault;
}

} // namespace ksplit::plan

#endif
