// Ends a program that waits for the GPU in vain. Nothing else takes a kernel
// off the GPU.
#ifndef KSPLIT_MEASURE_CHECKER_STALL_H
#define KSPLIT_MEASURE_CHECKER_STALL_H

#include "Record.h"
#include "Watchdog.h"
#include <cstdlib>

namespace ksplit::checker {

/// Never destroyed, as a static destructor may launch a kernel.
inline Watchdog &watchdog() {
  static auto *const Only = new Watchdog;
  return *Only;
}

/// Unless the watchdog is disarmed first.
inline void endAfter(std::chrono::seconds Patience, Record LastWords,
                     Reporter Report) {
  watchdog().arm(Patience, [Report, Why = std::move(LastWords)] {
    Report(Why);
    std::_Exit(EXIT_FAILURE);
  });
}

inline Record stall(const std::string &What, std::chrono::seconds Patience,
                    const std::string &Suspect) {
  return Record("stalled", "", "")
      .add("reason", What + " within " + std::to_string(Patience.count()) +
                         " s; " + Suspect + " may be waiting for the host");
}

} // namespace ksplit::checker

#endif
