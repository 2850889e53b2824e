// Times an adaptive wrapper's launches with events, and never waits for one.
#ifndef KSPLIT2_RUNTIME_ADAPTIVE_CUH
#define KSPLIT2_RUNTIME_ADAPTIVE_CUH

#include "device.cuh"
#include "launch.cuh"
#include "race.cuh"

namespace ksplit2 {
namespace detail {

/// The races of one plan: one for each context, and for each power of two of
/// threads.
struct Races {
  struct Track {
    unsigned long long context;
    int sizeClass;
    Race race;
    cudaEvent_t starts[Race::kLaps] = {};
    cudaEvent_t stops[Race::kLaps] = {};
  };

  Track &trackOf(unsigned long long context, uint64_t threads) {
    int sizeClass = __builtin_clzll(threads | 1);
    for (Track &each : tracks)
      if (each.context == context && each.sizeClass == sizeClass)
        return each;
    tracks.add({context, sizeClass, {}});
    return tracks.back();
  }

  Mutex mutex;
  Vector<Track> tracks;
};

/// One launch. What is launched while this lives is timed, if that is due.
class TimedLaunch {
public:
  /// With no `races`, the split runs and nothing is timed.
  TimedLaunch(Races *races, const Launch &launch) : stream(launch.stream) {
    if (!races)
      return;
    lock.acquire(races->mutex);
    unsigned long long context = contextId();
    Races::Track &track =
        races->trackOf(context, volume(launch.grid) * volume(launch.block));
    turn.runsSplit = track.race.favoursSplit();
    if (!context || cudaPeekAtLastError() != cudaSuccess ||
        isCaptured(stream) || !hasEvents(track))
      return;
    collect(track);
    turn = track.race.next();
    if (turn.lap < 0) {
      lock.release();
      return;
    }
    succeeded(cudaEventRecord(track.starts[turn.lap], stream));
    stop = track.stops[turn.lap];
  }

  ~TimedLaunch() {
    // Not succeeded(): by now a launch may have left an error.
    if (stop)
      (void)cudaEventRecord(stop, stream);
  }

  TimedLaunch(const TimedLaunch &) = delete;
  TimedLaunch &operator=(const TimedLaunch &) = delete;

  /// Why the original runs, or null.
  const char *obstacle() const {
    return turn.runsSplit ? nullptr
           : stop         ? "it is being timed"
                          : "it measured faster";
  }

private:
  static bool hasEvents(Races::Track &track) {
    for (int lap = 0; lap < Race::kLaps; ++lap)
      for (cudaEvent_t *event : {&track.starts[lap], &track.stops[lap]})
        if (!*event && !succeeded(cudaEventCreate(event)))
          return false;
    return true;
  }

  static void collect(Races::Track &track) {
    int laps = track.race.pendingLaps();
    if (laps == 0)
      return;
    RelaxedCapture relaxed;
    float milliseconds[Race::kLaps] = {};
    for (int lap = laps - 1; lap >= 0; --lap)
      if (!isDone(track.stops[lap]) ||
          !succeeded(cudaEventElapsedTime(&milliseconds[lap], track.starts[lap],
                                          track.stops[lap])))
        return;
    track.race.finish(milliseconds);
  }

  Lock lock;
  cudaStream_t stream;
  Race::Turn turn{true, -1};
  cudaEvent_t stop = nullptr;
};

} // namespace detail
} // namespace ksplit2

#endif
