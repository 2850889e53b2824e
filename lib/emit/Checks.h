// A split's launch checks, as C++ conditions for its wrapper.
#ifndef KSPLIT_EMIT_CHECKS_H
#define KSPLIT_EMIT_CHECKS_H

#include "analysis/host/TripCount.h"
#include "analysis/memory/Overlap.h"

namespace ksplit::emit {

/// All must hold. \p Launch names the wrapper's ksplit::Launch.
std::vector<std::string> conditionsOf(const analysis::Facts &Known,
                                      const analysis::LaunchChecks &Checks,
                                      const std::string &Launch);

/// The most iterations, or a negative number if the arguments give no bound.
std::string tripsOf(const analysis::Facts &Known,
                    const analysis::TripCount &Counted,
                    const std::string &Launch);

/// How the wrapper names a parameter or one of its members.
std::string argumentText(const model::Kernel &Kernel, model::PlaceId Id);

} // namespace ksplit::emit

#endif
