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
                  [](const Pointer &Each) { return Each.Atomic; });
  std::vector<Snapshot::Changes> Runs;
  do {
    Versions.run({});
    Runs.push_back(Versions.Memory.takeChanges());
  } while ((HasAtomics || !Runs.front().empty()) && Runs.size() < NoisyRuns);
  return Runs;
}

Record describeFindings(Record Made, const Findings &Found) {
  return Made.add("device", deviceName())
      .add("noise", Found.Noise.Count)
      .add("reals", Found.Reals.Count)
      .add("nans", Found.NaNs.Count)
      .add("others", Found.Others.Count)
      .add("first", Found.First)
      .add("firstNoise", Found.Noise.First)
      .add("firstNan", Found.NaNs.First)
      .add("firstOther", Found.Others.First)
      .add("ulps", Found.Ulps)
      .add("noiseUlps", Found.NoiseUlps);
}

std::optional<uint64_t> compareAndTime(Runner &Versions,
                                       const Settings &Given) {
  const Request &Launch = Versions.Launch;
  Versions.run({});
  bool HasEffect = Versions.Memory.takeExpected();
  std::vector<Snapshot::Changes> Noise = findNoise(Versions);
  uint64_t Nanoseconds = Versions.Watch.nanoseconds();
  // Rounding may change every number, and the strict pass looks at them all.
  size_t MostPieces = Given.Tunes && Given.Timed ? 1 : SIZE_MAX;
  std::vector<const Candidate *> Passed;
  for (size_t Index = 0; Index < Launch.CandidateCount; ++Index) {
    const Candidate &Each = Launch.Candidates[Index];
    std::optional<Launched> Ran;
    if (!Each.Obstacle)
      Ran = Versions.run({&Each, /*PoisonsScratch=*/true, 0});
    if (!Ran)
      continue;
    Findings Found =
        Versions.Memory.compare(Noise, Versions.Memory.takeChanges(MostPieces));
    if (!HasEffect && Found.identical()) {
      Versions.Report(Versions.record("unchecked", Each)
                          .add("reason", "the original changed no memory"));
      continue;
    }
    Versions.Report(describeFindings(Versions.record("compared", Each), Found)
                        .add("batches", Ran->Batches)
                        .add("belowThreshold", Each.BelowThreshold));
    if (Found.NaNs.Count == 0)
      Passed.push_back(&Each);
  }
  if (Given.Timed && HasEffect)
    timeSplits(Versions, Passed, Given.Tunes);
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
    if (const Candidate &Each = Launch.Candidates[Index]; !Each.Obstacle)
      Report(
          Record("unchecked", Each.Name, Launch.Token).add("reason", Reason));
}

std::optional<uint64_t> runTrial(const Request &Launch, const Settings &Given,
                                 Reporter Report) {
  std::optional<Standstill> Stopped;
  std::optional<TurnOnDevice> Alone;
  std::optional<Runner> Versions;
  std::optional<uint64_t> Proved;
  try {
    // In this order: work on the GPU may be waiting for another process.
    std::chrono::seconds Patience(Given.PatienceSeconds);
    Stopped.emplace(Patience);
    Alone.emplace();
    void *Function = nullptr;
    if (const char *Failure = Launch.Locate(Launch.Closure, &Function))
      throw std::runtime_error(Failure);
    Versions.emplace(Launch,
                     Standstill::memory(static_cast<CUfunction>(Function)),
                     Patience, Report);
    Proved = compareAndTime(*Versions, Given);
  } catch (const std::exception &Failure) {
    reportUnchecked(Launch, Failure.what(), Report);
  }
  if (Versions)
    restore(Versions->Memory);
  return Proved;
}

} // namespace ksplit::checker
