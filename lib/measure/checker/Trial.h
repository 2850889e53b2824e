// The check of one launch: both versions from the same state, compared and
// timed.
#ifndef KSPLIT_MEASURE_CHECKER_TRIAL_H
#define KSPLIT_MEASURE_CHECKER_TRIAL_H

#include "Interface.h"
#include "Record.h"

namespace ksplit::checker {

using Reporter = void (*)(const Record &);

/// Leaves memory as it was. True if the launch proved anything.
bool runTrial(const Request &Launch, bool Timed, Reporter Report);

} // namespace ksplit::checker

#endif
