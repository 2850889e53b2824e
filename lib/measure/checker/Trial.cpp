#include "Trial.h"
#include "Driver.h"
#include "Snapshot.h"
#include <cstdlib>

namespace ksplit::checker {
namespace {

struct SplitFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Event {
public:
  Event() { require(cuEventCreate(&Handle, CU_EVENT_DEFAULT), Failure); }
  ~Event() { cuEventDestroy(Handle); }
  Event(const Event &) = delete;
  Event &operator=(const Event &) = delete;

  CUresult record(void *Stream) {
    return cuEventRecord(Handle, static_cast<CUstream>(Stream));
  }
  uint64_t nanosecondsSince(const Event &Start) const {
    float Milliseconds = 0;
    require(cuEventElapsedTime(&Milliseconds, Start.Handle, Handle), Failure);
    return static_cast<uint64_t>(Milliseconds * 1e6);
  }

private:
  static constexpr const char *Failure = "the launch cannot be timed";
  CUevent Handle = nullptr;
};

uint64_t median(std::vector<uint64_t> Values) {
  std::sort(Values.begin(), Values.end());
  return Values[Values.size() / 2];
}

/// Between the quartiles, so that one stray run does not count.
uint64_t spread(std::vector<uint64_t> Values) {
  std::sort(Values.begin(), Values.end());
  return Values[Values.size() * 3 / 4] - Values[Values.size() / 4];
}

std::string deviceName() {
  CUdevice Device = 0;
  char Name[256] = "";
  if (cuCtxGetDevice(&Device) == CUDA_SUCCESS)
    cuDeviceGetName(Name, sizeof Name, Device);
  return Name;
}

class Trial {
public:
  Trial(const Request &Launch, const Allocations &Tracked, Reporter Report)
      : Launch(Launch), Report(Report),
        Pointers(Launch.Pointers, Launch.Pointers + Launch.PointerCount),
        Memory(Tracked, Pointers) {}

  bool check(bool Timed) {
    bool Proved = false;
    try {
      Findings Found = compare();
      Proved = true;
      if (Timed && Found.NaNs.Count == 0)
        time();
    } catch (const SplitFailure &Failure) {
      Report(record("fault").add("reason", Failure.what()));
      // Every later CUDA call would fail, and the program would take the blame.
      if (cuCtxSynchronize() != CUDA_SUCCESS)
        std::_Exit(EXIT_FAILURE);
      Proved = true;
    } catch (const std::exception &Failure) {
      Report(record("unchecked").add("reason", Failure.what()));
    }
    // If the original ruined the context, the program is about to find out.
    if (cuCtxSynchronize() == CUDA_SUCCESS)
      restore();
    return Proved;
  }

private:
  Record record(const char *Event) const {
    return {Event, Launch.Kernel, Launch.Token};
  }

  /// Later results would be those of a program that we have corrupted.
  void restore() {
    try {
      Memory.restoreAll();
    } catch (const std::exception &Failure) {
      std::fprintf(stderr, "ksplit: %s\n", Failure.what());
      std::_Exit(EXIT_FAILURE);
    }
  }

  /// Runs one version to its end, and returns its nanoseconds.
  uint64_t run(Version Which) {
    bool IsSplit = Which != Version::Original;
    if (IsSplit)
      Report(record("split-began"));
    Start.record(Launch.Stream);
    Launched Result = Launch.Run(Launch.Closure, Which);
    Stop.record(Launch.Stream);
    CUresult Status = cuCtxSynchronize();
    if (IsSplit)
      Report(record("split-ended"));
    const char *Error =
        Status == CUDA_SUCCESS ? Result.Error : describe(Status);
    if (Error && IsSplit)
      throw SplitFailure(Error);
    if (Error)
      throw std::runtime_error(std::string("the original failed: ") + Error);
    if (Result.Batches == 0)
      throw std::runtime_error("there is no scratch memory");
    Batches = Result.Batches;
    return Stop.nanosecondsSince(Start);
  }

  Snapshot::Changes changesOf(Version Which) {
    run(Which);
    return Memory.takeChanges();
  }

  Findings compare() {
    constexpr size_t NoisyRuns = 5;
    std::vector<Snapshot::Changes> Originals;
    Originals.push_back(changesOf(Version::Original));
    Originals.push_back(changesOf(Version::Original));
    bool Noisy = Originals[0] != Originals[1] ||
                 std::any_of(Pointers.begin(), Pointers.end(),
                             [](const Pointer &Each) { return Each.Atomic; });
    while (Noisy && Originals.size() < NoisyRuns)
      Originals.push_back(changesOf(Version::Original));

    Findings Found =
        Memory.compare(Originals, changesOf(Version::PoisonedSplit));
    if (Originals[0].empty() && Found.identical())
      throw std::runtime_error("the original changed no memory");
    Report(record("compared")
               .add("device", deviceName())
               .add("batches", Batches)
               .add("belowThreshold", Launch.BelowThreshold)
               .add("noise", Found.Noise.Count)
               .add("reals", Found.Reals.Count)
               .add("nans", Found.NaNs.Count)
               .add("others", Found.Others.Count)
               .add("first", Found.First)
               .add("firstNoise", Found.Noise.First)
               .add("firstNan", Found.NaNs.First)
               .add("firstOther", Found.Others.First)
               .add("ulps", Found.Ulps)
               .add("noiseUlps", Found.NoiseUlps));
    return Found;
  }

  uint64_t timeOnce(Version Which) {
    Memory.restoreChanged();
    return run(Which);
  }

  /// In turns, so that a drifting clock slows both alike.
  void time() {
    constexpr uint64_t LongNanoseconds = 200'000'000;
    uint64_t WarmUp = timeOnce(Version::Original) + timeOnce(Version::Split);
    size_t Rounds = WarmUp > LongNanoseconds ? 3 : 7;
    std::vector<uint64_t> Original, Split;
    while (Split.size() < Rounds) {
      Original.push_back(timeOnce(Version::Original));
      Split.push_back(timeOnce(Version::Split));
    }
    Report(record("timed")
               .add("original", median(Original))
               .add("split", median(Split))
               .add("originalSpread", spread(Original))
               .add("splitSpread", spread(Split))
               .add("threads", Launch.Threads)
               .add("belowThreshold", Launch.BelowThreshold));
  }

  const Request &Launch;
  Reporter Report;
  std::vector<Pointer> Pointers;
  Snapshot Memory;
  Event Start, Stop;
  uint64_t Batches = 0;
};

} // namespace

bool runTrial(const Request &Launch, bool Timed, Reporter Report) {
  try {
    Standstill Stopped;
    return Trial(Launch, Stopped.allocations(), Report).check(Timed);
  } catch (const std::exception &Failure) {
    Report(Record("unchecked", Launch.Kernel, Launch.Token)
               .add("reason", Failure.what()));
    return false;
  }
}

} // namespace ksplit::checker
