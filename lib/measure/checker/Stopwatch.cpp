#include "Stopwatch.h"
#include "Driver.h"

namespace ksplit::checker {

static thread_local Stopwatch *Lapping = nullptr;

Stopwatch::~Stopwatch() {
  for (CUevent Event : Events)
    cuEventDestroy(Event);
}

/// Throws nothing into the user's code. A failure shows when a time is read.
void Stopwatch::mark(unsigned Stage) {
  if (Marks.size() == Events.size())
    cuEventCreate(&Events.emplace_back(), CU_EVENT_DEFAULT);
  cuEventRecord(Events[Marks.size()], Stream);
  Marks.push_back(Stage);
}

void Stopwatch::start(bool WithLaps) {
  Marks.clear();
  Lapping = WithLaps ? this : nullptr;
  mark(0);
}

void Stopwatch::lap(unsigned Stage) {
  if (Lapping)
    Lapping->mark(Stage);
}

void Stopwatch::stop() {
  mark(0);
  Lapping = nullptr;
}

uint64_t Stopwatch::between(size_t First, size_t Second) const {
  float Milliseconds = 0;
  require(cuEventElapsedTime(&Milliseconds, Events[First], Events[Second]),
          "the launch cannot be timed");
  return static_cast<uint64_t>(Milliseconds * 1e6);
}

uint64_t Stopwatch::nanoseconds() const { return between(0, Marks.size() - 1); }

std::vector<uint64_t> Stopwatch::laps(unsigned Stages) const {
  std::vector<uint64_t> Sums(Stages);
  for (size_t Index = 1; Index + 1 < Marks.size(); ++Index)
    Sums[Marks[Index]] += between(Index - 1, Index);
  return Sums;
}

} // namespace ksplit::checker
