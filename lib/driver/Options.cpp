#include "driver/Options.h"

namespace ksplit::driver {

bool Options::isError(const Diagnostic &Warning) const {
  for (const WarningRule &Each : llvm::reverse(WarningRules))
    if (Each.Names.match(nameOf(Warning.Kind)))
      return Each.IsError;
  return false;
}

} // namespace ksplit::driver
