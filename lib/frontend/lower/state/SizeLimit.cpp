#include "frontend/lower/state/SizeLimit.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "model/Limits.h"

namespace ksplit::frontend {
using namespace clang;

bool SizeLimit::isExceeded(Activation &Current, SourceLocation At) {
  model::Extent Reached{Current.Model.StatementCount, Nesting, OperandDepth,
                        Current.Depth};
  if (std::optional<Diagnostic> Cause =
          IsTooLarge ? std::nullopt : model::findExceededLimit(Reached, {})) {
    Cause->Where = locate(Current.Text.sources(), inUserCode(Current, At));
    Current.Model.Obstacle = Cause;
    IsTooLarge = true;
  }
  return IsTooLarge;
}

} // namespace ksplit::frontend
