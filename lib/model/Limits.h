// The largest kernel that ksplit takes, with its callees.
#ifndef KSPLIT_MODEL_LIMITS_H
#define KSPLIT_MODEL_LIMITS_H

#include "support/Diagnostic.h"
#include <optional>

namespace ksplit::model {

/// How much there is of a kernel, at some point in it.
struct Extent {
  /// In the model, where a branch or a loop is several.
  size_t Statements = 0;
  /// Of branches and loops within one another; an `else if` is one more.
  size_t Nesting = 0;
  size_t OperandDepth = 0;
  size_t CallDepth = 0;
};

std::optional<Diagnostic> findExceededLimit(const Extent &Reached,
                                            const Location &Where);

/// A callee is expanded into its caller, so one that calls itself has no end.
Diagnostic recursionOf(const std::string &Callee, const Location &Where);

} // namespace ksplit::model

#endif
