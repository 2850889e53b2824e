// Chooses which launches of one kernel to check. Plain C++, with no CUDA.
#ifndef KSPLIT_MEASURE_CHECKER_SAMPLER_H
#define KSPLIT_MEASURE_CHECKER_SAMPLER_H

#include <cstdint>
#include <set>
#include <vector>

namespace ksplit::checker {

class Sampler {
public:
  static constexpr unsigned MostChecks = 8;
  /// The rest are kept for later launches, when the data has evolved.
  static constexpr unsigned MostEarlyChecks = 5;
  /// A sample that proves nothing still costs a copy of all memory.
  static constexpr unsigned MostSamples = 16;

  /// \p Shape holds the configuration and the pointer arguments.
  bool wants(const std::vector<uint64_t> &Shape, uint64_t Threads) {
    bool Due = ++Launches == NextDue;
    if (Due)
      NextDue *= 8;
    // A program that warms up on small grids must not use up the checks.
    bool Larger = Threads / 2 >= MostThreads;
    bool New = Checks < MostEarlyChecks && Shapes.count(Shape) == 0;
    if (!Larger && !(Checks < MostChecks && Samples < MostSamples && New) &&
        !(Checks < MostChecks && Due))
      return false;
    ++Samples;
    Shapes.insert(Shape);
    if (Larger)
      MostThreads = Threads;
    return true;
  }

  /// The last sample proved something.
  void checked() { ++Checks; }

  /// From now on, only a much larger grid is worth the time.
  void tire() { Checks = MostChecks; }

private:
  std::set<std::vector<uint64_t>> Shapes;
  uint64_t Launches = 0;
  uint64_t NextDue = 2;
  uint64_t MostThreads = 0;
  unsigned Samples = 0;
  unsigned Checks = 0;
};

} // namespace ksplit::checker

#endif
