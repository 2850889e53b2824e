// Stops the lowering of a kernel that is past a limit of model/Limits.h.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_SIZELIMIT_H
#define KSPLIT_FRONTEND_LOWER_STATE_SIZELIMIT_H

#include "clang/Basic/SourceLocation.h"

namespace ksplit::frontend {

struct Activation;

class SizeLimit {
public:
  /// Of what is being lowered, as in model::Extent.
  size_t Nesting = 0;
  size_t OperandDepth = 0;

  /// Refuses the kernel if so, whatever else was found in it.
  bool isExceeded(Activation &Current, clang::SourceLocation At);
  bool wasExceeded() const { return IsTooLarge; }

private:
  bool IsTooLarge = false;
};

} // namespace ksplit::frontend

#endif
