// The library's entry points: counts launches, samples them, and writes this
// process's result file.
#include "Sampler.h"
#include "Tracker.h"
#include "Trial.h"
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace ksplit::checker {
namespace {

/// Kernel, token and obstacle.
using LaunchKind = std::tuple<std::string, std::string, std::string>;

struct Session {
  std::mutex Mutex;
  std::string ResultsFolder;
  bool Timed = false;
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
    std::string Path = State.ResultsFolder + "/process-XXXXXX";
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

void start(const char *ResultsFolder, bool Timed) {
  // Each shared library of the program may ask.
  static std::once_flag Once;
  std::call_once(Once, [&] {
    Session &State = session();
    State.ResultsFolder = ResultsFolder;
    State.Timed = Timed;
    State.TrackingFailure = startTracking();
    report(Record("started", "", ""));
    std::atexit(reportCounts);
  });
}

bool sample(const Request &Launch) {
  Session &State = session();
  std::scoped_lock Lock(State.Mutex);
  std::vector<uint64_t> Shape(std::begin(Launch.Configuration),
                              std::end(Launch.Configuration));
  for (size_t Index = 0; Index < Launch.PointerCount; ++Index)
    Shape.push_back(Launch.Pointers[Index].Address);
  bool Wanted = !Launch.Obstacle &&
                State.Samplers[Launch.Plan].wants(Shape, Launch.Threads);

  LaunchKind Kind(Launch.Kernel, Launch.Token,
                  Launch.Obstacle ? Launch.Obstacle : "");
  uint64_t Count = ++State.Launches[Kind];
  // A line for each of a million launches would slow the program.
  constexpr uint64_t ReportedSingly = 1024;
  if (Wanted || Count <= ReportedSingly || Count % ReportedSingly == 0)
    reportCount(Kind, Count);
  return Wanted;
}

bool check(const Request &Launch) {
  Session &State = session();
  std::scoped_lock Lock(State.Mutex);
  std::string Refusal = Launch.Refusal ? Launch.Refusal : State.TrackingFailure;
  if (!Refusal.empty())
    report(Record("unchecked", Launch.Kernel, Launch.Token)
               .add("reason", Refusal));
  bool Proved = Refusal.empty() && runTrial(Launch, State.Timed, report);
  if (Proved)
    State.Samplers[Launch.Plan].checked();
  return Proved;
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): check.cuh finds it with dlsym.
extern "C" [[gnu::visibility("default")]] const Library KsplitChecker = {
    start, sample, check};

} // namespace ksplit::checker
