// Times what is launched on one stream, whole or stage by stage.
#ifndef KSPLIT_MEASURE_CHECKER_STOPWATCH_H
#define KSPLIT_MEASURE_CHECKER_STOPWATCH_H

#include <cstdint>
#include <cuda.h>
#include <vector>

namespace ksplit::checker {

class Stopwatch {
public:
  explicit Stopwatch(void *Stream) : Stream(static_cast<CUstream>(Stream)) {}
  ~Stopwatch();
  Stopwatch(const Stopwatch &) = delete;
  Stopwatch &operator=(const Stopwatch &) = delete;

  /// Laps slow the stages down, so they count only if asked for.
  void start(bool WithLaps);
  /// \p Stage has just been launched, by the thread that called start.
  static void lap(unsigned Stage);
  void stop();

  /// These need the stream to be idle, and throw if they fail.
  uint64_t nanoseconds() const;
  /// All the launches of each stage together.
  std::vector<uint64_t> laps(unsigned Stages) const;

private:
  void mark(unsigned Stage);
  uint64_t between(size_t First, size_t Second) const;

  CUstream Stream;
  std::vector<CUevent> Events;
  /// For each event in use, the stage that it follows.
  std::vector<unsigned> Marks;
};

} // namespace ksplit::checker

#endif
