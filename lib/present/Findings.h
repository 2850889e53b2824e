// What a report says of a kernel besides its figures and its plan.
#ifndef KSPLIT_PRESENT_FINDINGS_H
#define KSPLIT_PRESENT_FINDINGS_H

#include "search/Planner.h"

namespace ksplit::present {

struct Finding {
  /// "resources", "unrolling", "stack", "call", "dispatch", "queue", "team" or
  /// "launch".
  const char *Kind;
  std::string Text;
};

std::vector<Finding> findingsOf(const search::Decision &Verdict);

} // namespace ksplit::present

#endif
