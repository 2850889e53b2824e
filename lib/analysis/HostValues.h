// Integer values that the host can work out from a launch's arguments.
#ifndef KSPLIT_ANALYSIS_HOSTVALUES_H
#define KSPLIT_ANALYSIS_HOSTVALUES_H

#include "analysis/Facts.h"

namespace ksplit::analysis {

/// \p Source as a C++ expression in the kernel's parameters, with the same
/// value on the host. It cannot trap, as the device may never evaluate it.
std::optional<std::string> hostText(const Facts &Known,
                                    const model::Expression &Source);

} // namespace ksplit::analysis

#endif
