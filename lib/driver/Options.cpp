#include "driver/Options.h"

namespace ksplit::driver {

bool Options::isError(const Diagnostic &Warning) const {
  for (const WarningRule &Rule : llvm::reverse(WarningRules))
    if (Rule.Names.match(nameOf(Warning.Kind)))
      return Rule.IsError;
  return false;
}

} // namespace ksplit::driver
