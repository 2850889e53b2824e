#include "Trial.h"
#include "Driver.h"
#include "Timing.h"
#include "Tracker.h"
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace ksplit::checker {
namespace {

std::string deviceName() {
  CUdevice Device = 0;
  char Name[256] = "";
  if (cuCtxGetDevice(&Device) == CUDA_SUCCESS)
    cuDeviceGetName(Name, sizeof Name, Device);
  return Name;
}

/// Processes that share a GPU take turns, or each would time the others' work.
class TurnOnDevice {
public:
  TurnOnDevice() {
    CUdevice Device = 0;
    char Bus[32] = "";
    if (cuCtxGetDevice(&Device) == CUDA_SUCCESS)
      cuDeviceGetPCIBusId(Bus, sizeof Bus, Device);
    std::string Path =
        "/dev/shm/ksplit-" + std::to_string(getuid()) + "-" + Bus;
    File = open(Path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW,
                S_IRUSR);
    if (File >= 0)
      flock(File, LOCK_EX);
  }
  ~TurnOnDevice() {
    if (File >= 0)
      close(File);
  }
  TurnOnDevice(const TurnOnDevice &) = delete;
  TurnOnDevice &operator=(const TurnOnDevice &) = delete;

private:
  int File;
};

/// The later runs of the original: one, or four if it may be noisy.
std::vector<Snapshot::Changes> findNoise(Runner &Versions) {
  constexpr size_t NoisyRuns = 4;
  const Request &Launch = Versions.Launch;
  bool HasAtomics =
      std::any_of(Launch.Pointers, Launch.Pointers + Launch.PointerCount,
                  [](const Pointer &Argument) { return Argument.Atomic; });
  std::vector<Snapshot::Changes> Runs;
  do {
    Versions.run({});
    Runs.push_back(Versions.Memory.takeChanges());
  } while ((HasAtomics || !Runs.front().empty()) && Runs.size() < NoisyRuns);
  return Runs;
}

Record describeFindings(Record Line, const Findings &Differences) {
  return Line.add("device", deviceName())
      .add("noise", Differences.Noise.Count)
      .add("reals", Differences.Reals.Count)
      .add("nans", Differences.NaNs.Count)
      .add("others", Differences.Others.Count)
      .add("first", Differences.First)
      .add("firstNoise", Differences.Noise.First)
      .add("firstNan", Differences.NaNs.First)
      .add("firstOther", Differences.Others.First)
      .add("ulps", Differences.Ulps)
      .add("noiseUlps", Differences.NoiseUlps);
}

std::optional<uint64_t> compareAndTime(Runner &Versions,
                                       const Settings &Setup) {
  const Request &Launch = Versions.Launch;
  Versions.run({});
  bool HasEffect = Versions.Memory.takeExpected();
  std::vector<Snapshot::Changes> Noise = findNoise(Versions);
  uint64_t Nanoseconds = Versions.Watch.nanoseconds();
  // Rounding may change every number, and the strict pass looks at them all.
  size_t MostPieces = Setup.Tunes && Setup.Timed ? 1 : SIZE_MAX;
  std::vector<const Candidate *> Passed;
  for (size_t Index = 0; Index < Launch.CandidateCount; ++Index) {
    const Candidate &Tried = Launch.Candidates[Index];
    std::optional<Launched> Ran;
    if (!Tried.Obstacle)
      Ran = Versions.run({&Tried, /*PoisonsScratch=*/true, 0});
    if (!Ran)
      continue;
    Findings Differences =
        Versions.Memory.compare(Noise, Versions.Memory.takeChanges(MostPieces));
    if (!HasEffect && Differences.identical()) {
      Versions.Report(Versions.record("unchecked", Tried)
                          .add("reason", "the original changed no memory"));
      continue;
    }
    Versions.Report(
        describeFindings(Versions.record("compared", Tried), Differences)
            .add("batches", Ran->Batches)
            .add("belowThreshold", Tried.BelowThreshold));
    if (Differences.NaNs.Count == 0)
      Passed.push_back(&Tried);
  }
  if (Setup.Timed && HasEffect)
    timeSplits(Versions, Passed, Setup);
  return HasEffect ? std::optional(Nanoseconds) : std::nullopt;
}

/// Later results would be those of a program that we have corrupted.
void restore(Snapshot &Memory) {
  try {
    // If the original ruined the context, the program is about to find out.
    if (cuCtxSynchronize() == CUDA_SUCCESS)
      Memory.restoreAll();
  } catch (const std::exception &Failure) {
    std::fprintf(stderr, "ksplit: %s\n", Failure.what());
    std::_Exit(EXIT_FAILURE);
  }
}

} // namespace

void reportUnchecked(const Request &Launch, const std::string &Reason,
                     Reporter Report) {
  for (size_t Index = 0; Index < Launch.CandidateCount; ++Index)
    if (const Candidate &Tried = Launch.Candidates[Index]; !Tried.Obstacle)
      Report(
          Record("unchecked", Tried.Name, Launch.Token).add("reason", Reason));
}

std::optional<uint64_t> runTrial(const Request &Launch, const Settings &Setup,
                                 Reporter Report) {
  std::optional<Standstill> Stopped;
  std::optional<TurnOnDevice> Alone;
  std::optional<Runner> Versions;
  std::optional<uint64_t> Proved;
  try {
    // In this order: work on the GPU may be waiting for another process.
    std::chrono::seconds Patience(Setup.PatienceSeconds);
    Stopped.emplace(Patience);
    Alone.emplace();
    void *Function = nullptr;
    if (const char *Failure = Launch.Locate(Launch.Closure, &Function))
      throw std::runtime_error(Failure);
    Versions.emplace(Launch,
                     Standstill::memory(static_cast<CUfunction>(Function)),
                     Patience, Report);
    Proved = compareAndTime(*Versions, Setup);
  } catch (const std::exception &Failure) {
    reportUnchecked(Launch, Failure.what(), Report);
  }
  if (Versions)
    restore(Versions->Memory);
  return Proved;
}

} // namespace ksplit::checker
