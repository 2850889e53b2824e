// The check of one launch: all versions from the same state, compared and
// timed.
#ifndef KSPLIT_MEASURE_CHECKER_TRIAL_H
#define KSPLIT_MEASURE_CHECKER_TRIAL_H

#include "Interface.h"
#include "Record.h"
#include <optional>

namespace ksplit::checker {

/// Leaves memory as it was. If the launch proved anything, returns the
/// original's nanoseconds.
std::optional<uint64_t> runTrial(const Request &Launch, const Settings &Setup,
                                 Reporter Report);

void reportUnchecked(const Request &Launch, const std::string &Reason,
                     Reporter Report);

} // namespace ksplit::checker

#endif
