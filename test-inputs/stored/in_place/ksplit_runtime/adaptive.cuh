// Times an adaptive wrapper's launches with events, and never waits for one.
#ifndef KSPLIT_RUNTIME_ADAPTIVE_CUH
#define KSPLIT_RUNTIME_ADAPTIVE_CUH

#include "device.cuh"
#include "launch.cuh"
#include "race.cuh"
#include <map>

namespace ksplit {
namespace detail {

/// The races of one plan: one for each context, and for each power of two of
/// threads.
struct Races {
  struct Track {
    Race race;
    cudaEvent_t starts[Race::kLaps] = {};
    cudaEvent_t stops[Race::kLaps] = {};
  };

  std::mutex mutex;
  std::map<std::pair<unsigned long long, int>, Track> tracks;
};

/// One launch. What is launched while this lives is timed, if that is due.
class Heat {
public:
  /// With no `races`, the split runs and nothing is timed.
  Heat(Races *races, const Launch &launch) : stream(launch.stream) {
    if (!races)
      return;
    lock = std::unique_lock<std::mutex>(races->mutex);
    unsigned long long context = contextId();
    Races::Track &track = races->tracks[{
        context,
        __builtin_clzll(volume(launch.grid) * volume(launch.block) | 1)}];
    turn.runsSplit = track.race.favoursSplit();
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!context || cudaPeekAtLastError() != cudaSuccess ||
        !succeeded(cudaStreamIsCapturing(stream, &capture)) ||
        capture != cudaStreamCaptureStatusNone || !hasEvents(track))
      return;
    collect(track);
    turn = track.race.next();
    if (turn.lap < 0) {
      lock.unlock();
      return;
    }
    succeeded(cudaEventRecord(track.starts[turn.lap], stream));
    stop = track.stops[turn.lap];
  }

  ~Heat() {
    // Not succeeded(): by now a launch may have left an error.
    if (stop)
      (void)cudaEventRecord(stop, stream);
  }

  Heat(const Heat &) = delete;
  Heat &operator=(const Heat &) = delete;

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

  std::unique_lock<std::mutex> lock;
  cudaStream_t stream;
  Race::Turn turn{true, -1};
  cudaEvent_t stop = nullptr;
};

} // namespace detail
} // namespace ksplit

#endif
