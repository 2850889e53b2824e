// The library's entry points: counts launches, samples them, and writes this
// process's result file.
#include "Profiler.h"
#include "Sampler.h"
#include "Stall.h"
#include "Stopwatch.h"
#include "Tracker.h"
#include "Trial.h"
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace ksplit::checker {
namespace {

/// Kernel, token and obstacle.
using LaunchKind = std::tuple<std::string, std::string, std::string>;

struct Session {
  std::mutex Mutex;
  std::mutex WrapperMutex;
  Settings Given{};
  /// Zero for no limit.
  uint64_t EnoughChecks = 0;
  uint64_t Checks = 0;
  std::string TrackingFailure;
  int File = -1;
  std::map<const void *, Sampler> Samplers;
  std::map<LaunchKind, uint64_t> Launches;
};

/// Never destroyed, as a static destructor may launch a kernel.
Session &session() {
  static auto *const State = new Session;
  return *State;
}

/// Unbuffered, so that a crash loses nothing.
void report(const Record &What) {
  Session &State = session();
  if (State.File < 0) {
    // Process numbers repeat across the machines of a cluster.
    std::string Path =
        std::string(State.Given.ResultsFolder) + "/process-XXXXXX";
    State.File = mkstemp(Path.data());
  }
  std::string Line = What.line();
  if (write(State.File, Line.data(), Line.size()) !=
      static_cast<ssize_t>(Line.size())) {
    // A lost line might be the mismatch.
    std::perror("ksplit: cannot write the results");
    std::_Exit(EXIT_FAILURE);
  }
}

void reportCount(const LaunchKind &Kind, uint64_t Count) {
  const auto &[Kernel, Token, Obstacle] = Kind;
  report(Record("launches", Kernel, Token)
             .add("obstacle", Obstacle)
             .add("count", Count));
}

void reportCounts() {
  std::unique_lock Lock(session().Mutex, std::try_to_lock);
  if (Lock)
    for (const auto &[Kind, Count] : session().Launches)
      reportCount(Kind, Count);
}

void start(const Settings &Setup) {
  // Each shared library of the program may ask.
  static std::once_flag Once;
  std::call_once(Once, [&] {
    Session &State = session();
    State.Given = Setup;
    std::ifstream(Setup.EnoughFile) >> State.EnoughChecks;
    report(Record("started", "", ""));
    if (Setup.Profiles)
      return startProfiling(report);
    State.TrackingFailure = startTracking();
    std::atexit(reportCounts);
  });
}

void loading(const char *Name) {
  std::chrono::seconds Patience(session().Given.PatienceSeconds);
  endAfter(Patience,
           stall("the stages of '" + std::string(Name) + "' did not load",
                 Patience, "another kernel"),
           report);
}

bool sample(const Request &Launch) {
  watchdog().disarm();
  Session &State = session();
  std::scoped_lock Lock(State.Mutex);
  std::vector<uint64_t> Shape(std::begin(Launch.Configuration),
                              std::end(Launch.Configuration));
  for (size_t Index = 0; Index < Launch.PointerCount; ++Index)
    Shape.push_back(Launch.Pointers[Index].Address);
  // A launch that no candidate can serve still counts when they are compared.
  bool MayCheck = State.Given.Tunes || !Launch.Candidates->Obstacle;
  bool IsDue =
      MayCheck && State.Samplers[Launch.Plan].wants(Shape, Launch.Threads);

  for (size_t Index = 0; Index < Launch.CandidateCount; ++Index) {
    const Candidate &Tried = Launch.Candidates[Index];
    LaunchKind Kind(Tried.Name, Launch.Token,
                    Tried.Obstacle ? Tried.Obstacle : "");
    uint64_t Count = ++State.Launches[Kind];
    // A line for each of a million launches would slow the program.
    constexpr uint64_t ReportedSingly = 1024;
    if (IsDue || Count <= ReportedSingly || Count % ReportedSingly == 0)
      reportCount(Kind, Count);
  }
  return IsDue;
}

void check(const Request &Launch) {
  Session &State = session();
  std::scoped_lock Lock(State.Mutex);
  std::string Refusal = Launch.Refusal ? Launch.Refusal : State.TrackingFailure;
  if (!Refusal.empty())
    return reportUnchecked(Launch, Refusal, report);
  std::optional<uint64_t> Nanoseconds = runTrial(Launch, State.Given, report);
  if (!Nanoseconds)
    return;
  State.Samplers[Launch.Plan].checked();
  // Each sample runs such a kernel a hundred times.
  constexpr uint64_t LongNanoseconds = 10'000'000;
  if (State.Given.Tunes && *Nanoseconds > LongNanoseconds)
    State.Samplers[Launch.Plan].tire();
  report(Record("proved", Launch.Kernel, Launch.Token));
  if (++State.Checks != State.EnoughChecks)
    return;
  report(Record("enough", "", ""));
  std::_Exit(EXIT_SUCCESS);
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): check.cuh finds it with dlsym.
extern "C" [[gnu::visibility("default")]] const Library KsplitChecker = {
    start,
    [] { session().WrapperMutex.lock(); },
    [] { session().WrapperMutex.unlock(); },
    loading,
    sample,
    check,
    Stopwatch::lap,
    setTakingScratch,
    noteLaunch};

} // namespace ksplit::checker
