// The time by which a run must end, if there is one.
#ifndef KSPLIT_SUPPORT_DEADLINE_H
#define KSPLIT_SUPPORT_DEADLINE_H

#include <chrono>
#include <optional>

namespace ksplit {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

constexpr const char *TimeRanOut = "the time ran out";

inline bool hasPassed(const Deadline &Until) {
  return Until && std::chrono::steady_clock::now() >= *Until;
}

} // namespace ksplit

#endif
