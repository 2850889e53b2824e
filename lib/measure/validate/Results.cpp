#include "measure/validate/Results.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

namespace ksplit::measure {
namespace {

using Record = llvm::json::Object;

constexpr const char *WrongBuild =
    "it was compiled without this pass's flags; have --build call the nvcc on "
    "the PATH or in CUDACXX, and not by a fixed path";

std::string text(const Record &From, llvm::StringRef Key) {
  return From.getString(Key).value_or("").str();
}

uint64_t number(const Record &From, llvm::StringRef Key) {
  const llvm::json::Value *Value = From.get(Key);
  return Value ? Value->getAsUINT64().value_or(0) : 0;
}

/// The first launch with the gravest verdict speaks for the kernel.
void conclude(PassResult &Kernel, Verdict Result, std::string Detail) {
  ++Kernel.Checked;
  if (Result <= Kernel.Result)
    return;
  Kernel.Result = Result;
  Kernel.Detail = std::move(Detail);
}

std::string withCount(const std::string &First, uint64_t Count) {
  return Count > 1 ? First + " (the first of " + std::to_string(Count) + ")"
                   : First;
}

/// With the user's flags a last bit may change, and with it a comparison or a
/// conversion. But a number does not round to a NaN.
std::pair<Verdict, std::string> judge(const Record &Line, bool Strict) {
  uint64_t NaNs = number(Line, "nans");
  uint64_t Others = number(Line, "others");
  uint64_t All = number(Line, "reals") + NaNs + Others;
  if (Strict && All)
    return {Verdict::Different, withCount(text(Line, "first"), All)};
  if (NaNs)
    return {Verdict::Different, withCount(text(Line, "firstNan"), NaNs)};
  if (Others)
    return {Verdict::WithinRounding,
            "also in data not known to be floating point: " +
                withCount(text(Line, "firstOther"), Others)};
  if (All)
    return {Verdict::WithinRounding, ""};
  if (uint64_t Noise = number(Line, "noise"))
    return {Verdict::WithinNoise, withCount(text(Line, "firstNoise"), Noise)};
  return {Verdict::Identical, ""};
}

void addComparison(PassResult &Kernel, const Record &Line, bool Strict) {
  auto [Result, Detail] = judge(Line, Strict);
  if (Result == Kernel.Result && Kernel.Detail.empty())
    Kernel.Detail = Detail;
  conclude(Kernel, Result, Detail);
  Kernel.Ulps = std::max(Kernel.Ulps, number(Line, "ulps"));
  Kernel.NoiseUlps = std::max(Kernel.NoiseUlps, number(Line, "noiseUlps"));
  Kernel.MostBatches = std::max(Kernel.MostBatches, number(Line, "batches"));
  Kernel.BelowThreshold += number(Line, "belowThreshold");
}

void addTiming(PassResult &Kernel, const Record &Line) {
  auto Milliseconds = [&](llvm::StringRef Key) {
    return static_cast<double>(number(Line, Key)) / 1e6;
  };
  Timing Times{Milliseconds("original"), Milliseconds("split"),
               number(Line, "threads"), number(Line, "belowThreshold") != 0};
  Times.Spread =
      std::max(Milliseconds("originalSpread") / Times.OriginalMilliseconds,
               Milliseconds("splitSpread") / Times.SplitMilliseconds);
  for (const std::string &Number : splitWords(text(Line, "stages")))
    Times.StageMilliseconds.push_back(std::strtod(Number.c_str(), nullptr) /
                                      1e6);
  Times.LeastThreads = number(Line, "leastThreads");
  Times.WasShrunk = number(Line, "shrinks") != 0;
  Times.BlockThreads = number(Line, "blockThreads");
  Times.Multiprocessors = number(Line, "multiprocessors");
  if (Times.SplitMilliseconds <= 0 || Times.OriginalMilliseconds <= 0)
    return;
  Kernel.AllTimes.push_back(Times);
  if (!Kernel.Times ||
      Times.OriginalMilliseconds > Kernel.Times->OriginalMilliseconds)
    Kernel.Times = Times;
}

std::string commonest(const std::map<std::string, uint64_t> &Reasons) {
  return llvm::max_element(Reasons, llvm::less_second())->first;
}

} // namespace

llvm::Expected<Results> Results::read(const Pass &Build, bool TimedOut) {
  Results All(Build);
  Arguments Files;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Build.results(), Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Files.push_back(Entry->path());
  if (Failure)
    return llvm::createFileError(Build.results(), Failure);
  Arguments Texts;
  for (const std::string &File : Files)
    if (llvm::Error Unread = readFile(File).moveInto(Texts.emplace_back()))
      return Unread;
  // A launcher ends the other processes along with one that stalls.
  bool HasStall = llvm::any_of(Texts, [](llvm::StringRef Text) {
    return Text.contains(R"({"event":"stalled")");
  });
  for (const std::string &Text : Texts)
    All.addProcess(Text, TimedOut || HasStall);
  All.LoadError = llvm::expectedToOptional(readFile(Build.loadError()));
  return All;
}

void Results::addProcess(llvm::StringRef Text, bool TimedOut) {
  // By kernel and obstacle. Counts are running totals, so the last one holds.
  std::map<std::pair<std::string, std::string>, uint64_t> Launches;
  std::string InSplit;
  Processes += !Text.empty();
  for (llvm::StringRef Line : llvm::split(Text, '\n')) {
    // A process that was killed may leave half a line.
    auto Parsed = llvm::expectedToOptional(llvm::json::parse(Line));
    const Record *Entry = Parsed ? Parsed->getAsObject() : nullptr;
    if (!Entry || Profile.add(*Entry))
      continue;
    std::string Event = text(*Entry, "event");
    std::string Name = text(*Entry, "kernel");
    WasEnded |= Event == "enough";
    if (Event == "proved")
      ++Checks[Name];
    if (Event == "stalled")
      Stall = "the program was ended, as " + text(*Entry, "reason");
    if (Event == "started" || Event == "stalled" || Event == "enough" ||
        Event == "proved")
      continue;
    PassResult &Kernel = Kernels[Name];
    if (Event == "launches") {
      Launches[{Name, text(*Entry, "obstacle")}] = number(*Entry, "count");
    } else if (text(*Entry, "token") != Token) {
      Kernel.Unchecked[WrongBuild] += Event == "compared" ? 1 : 0;
    } else if (Event == "compared") {
      addComparison(Kernel, *Entry, Strict);
      Device = text(*Entry, "device");
    } else if (Event == "timed") {
      addTiming(Kernel, *Entry);
    } else if (Event == "unchecked") {
      ++Kernel.Unchecked[text(*Entry, "reason")];
    } else if (Event == "fault") {
      InSplit.clear();
      conclude(Kernel, Verdict::Different,
               "the split failed where the original did not: " +
                   text(*Entry, "reason"));
    } else {
      InSplit = Event == "split-began" ? Name : "";
    }
  }
  for (const auto &[Kind, Count] : Launches) {
    PassResult &Kernel = Kernels[Kind.first];
    Kernel.Launches += Count;
    if (!Kind.second.empty())
      Kernel.RanOriginal[Kind.second] += Count;
  }
  if (InSplit.empty())
    return;
  if (TimedOut)
    Interrupted = InSplit;
  else
    conclude(Kernels[InSplit], Verdict::Different,
             "the program died while the split ran");
}

std::string Results::whyUnchecked(const PassResult &Kernel) const {
  if (!Kernel.Unchecked.empty())
    return commonest(Kernel.Unchecked);
  if (!Kernel.RanOriginal.empty())
    return "the wrapper runs the original, as " + commonest(Kernel.RanOriginal);
  if (!Stall.empty())
    return Stall;
  if (LoadError)
    return "the program cannot load the checker: " + *LoadError;
  if (Processes == 0)
    return "the program that ran was not built from the split sources";
  return "it was never launched";
}

PassResult Results::resultFor(const std::string &Kernel) const {
  auto Entry = Kernels.find(Kernel);
  PassResult Result = Entry == Kernels.end() ? PassResult() : Entry->second;
  if (Result.Result == Verdict::NotChecked)
    Result.Detail = whyUnchecked(Result);
  return Result;
}

bool Results::hasMismatch() const {
  return llvm::any_of(Kernels, [](const auto &Kernel) {
    return Kernel.second.Result == Verdict::Different;
  });
}

KernelValidation combine(std::string Name, PassResult Strict,
                         PassResult UserFlags) {
  // Only the strict pass shows that a difference is mere rounding.
  if (Strict.Result == Verdict::Different &&
      UserFlags.Result == Verdict::WithinRounding) {
    UserFlags.Result = Verdict::Different;
    UserFlags.Detail.clear();
  }
  // A mismatch in either pass stands; anything better needs both.
  auto Weight = [](const PassResult &Pass) {
    return std::tuple(Pass.Result == Verdict::Different,
                      Pass.Result == Verdict::NotChecked, Pass.Result);
  };
  const PassResult &Deciding =
      Weight(UserFlags) > Weight(Strict) ? UserFlags : Strict;
  Verdict Result = Deciding.Result;
  std::string Detail = Deciding.Detail;
  return {std::move(Name), Result, std::move(Detail), std::move(Strict),
          std::move(UserFlags)};
}

} // namespace ksplit::measure
