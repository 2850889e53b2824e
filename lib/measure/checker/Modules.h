// The variables of every module that the program has loaded. CUPTI shows a
// module's code but not its handle, so their names come from the code, and
// their addresses from whichever handles the program has used.
#ifndef KSPLIT_MEASURE_CHECKER_MODULES_H
#define KSPLIT_MEASURE_CHECKER_MODULES_H

#include "Allocations.h"
#include <cuda.h>
#include <set>

namespace ksplit::checker {

/// Those of one context.
struct Modules {
  /// By CUPTI's number for the module.
  std::map<uint32_t, std::set<std::string>> Variables;
  /// What has been launched. Each is a CUfunction or a CUkernel.
  std::set<CUfunction> Kernels;

  /// Adds the variables to \p Memory. Returns the name of one that it cannot
  /// find, or nothing. \p Checked is asked first, unless it is null.
  std::string addVariables(CUcontext Context, CUfunction Checked,
                           const std::set<CUlibrary> &Libraries,
                           Allocations &Memory) const;
};

} // namespace ksplit::checker

#endif
