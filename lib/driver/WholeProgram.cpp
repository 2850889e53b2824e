#include "driver/WholeProgram.h"
#include "measure/validate/UserProgram.h"
#include "measure/validate/Workshop.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::driver {

static bool isPlainCommand(llvm::StringRef Script) {
  return !Script.split(' ').first.contains('=') &&
         llvm::all_of(Script, [](char Next) {
           return llvm::isAlnum(Next) ||
                  llvm::StringRef(" -_=./,+:").contains(Next);
         });
}

std::string lastingCommand(const Options &Invocation, bool NeedsAllFiles) {
  const std::string &Build = Invocation.Build;
  std::string Own;
  if (!Invocation.PlanFile.empty())
    Own += " --plan=" + shellQuote(displayPath(Invocation.PlanFile));
  if (const std::string &Root = Invocation.Asked.Root;
      NeedsAllFiles ? Root != canonicalPath(".") : !Own.empty())
    Own += " --root=" + shellQuote(relativePath(Root, canonicalPath(".")));
  if (NeedsAllFiles)
    return "ksplit split --in-place" + Own + " --build " + shellQuote(Build);
  return "ksplit build" + Own + " " +
         (isPlainCommand(Build) ? Build : "sh -c " + shellQuote(Build));
}

static llvm::Expected<measure::BuildOrder> splitOrder(const Options &Invocation,
                                                      bool NeedsAllFiles) {
  measure::BuildOrder Order{.Until = Invocation.Asked.Deadline};
  if (!NeedsAllFiles) {
    auto Stored = readPlans(Invocation);
    if (!Stored)
      return Stored.takeError();
    Order.Flags.Splits = true;
    Order.Environment = {
        "KSPLIT_OPTIONS=" + shellQuote("--plan=" + Stored->Path) + " " +
        shellQuote("--root=" + Invocation.Shop->mirror())};
    return Order;
  }
  Options AsSplit = Invocation;
  AsSplit.Asked = {.Root = Invocation.Asked.Root,
                   .Jobs = Invocation.Asked.Jobs,
                   .Deadline = Invocation.Asked.Deadline};
  auto Plans = planKernels(AsSplit);
  if (!Plans)
    return Plans.takeError();
  if (llvm::Error Failure =
          rewriteForGood(**Plans, AsSplit).moveInto(Order.Changes))
    return Failure;
  return Order;
}

static llvm::Expected<double> timeOneRun(const Options &Invocation) {
  using Clock = std::chrono::steady_clock;
  Arguments Words = {"sh", "-c", Invocation.Run};
  if (Invocation.TimeoutSeconds)
    limitTo(std::chrono::duration<double>(Invocation.TimeoutSeconds), Words);
  if (const Deadline &Until = Invocation.Asked.Deadline)
    limitTo(*Until - Clock::now(), Words);
  double Seconds = 0;
  auto Ran = Invocation.Shop->runClean(Words, &Seconds);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status == 0)
    return Seconds;
  if (hasPassed(Invocation.Asked.Deadline))
    return failForTime();
  return fail(Problem::Run, "it ended with status " + llvm::Twine(Ran->Status));
}

/// With no \p Runs, as many as fit in a short time.
static llvm::Expected<std::vector<double>>
timeRuns(const Options &Invocation, const measure::BuildOrder &Order,
         const char *Description, size_t Runs) {
  constexpr size_t MostRuns = 3;
  constexpr double EnoughSeconds = 20;
  auto Output =
      buildIn(*Invocation.Shop, Order, Description, Invocation.Asked.Root);
  if (!Output)
    return Output.takeError();
  // The launcher's warnings say why a plan was not followed.
  for (llvm::StringRef Line : llvm::split(*Output, '\n'))
    if (Line.contains("[ksplit-"))
      llvm::errs() << Line << "\n";
  std::vector<double> Times;
  while (Runs ? Times.size() < Runs
              : Times.size() < MostRuns && llvm::sum_of(Times) < EnoughSeconds)
    if (llvm::Error Failure =
            timeOneRun(Invocation).moveInto(Times.emplace_back())) {
      Diagnostic Why = toDiagnostic(std::move(Failure));
      Why.Message += std::string(" in a run of ") + Description;
      return fail(Why);
    }
  llvm::sort(Times);
  return Times;
}

llvm::Expected<ProgramTimes> timeProgram(const Options &Invocation,
                                         bool NeedsAllFiles) {
  ProgramTimes Times;
  if (llvm::Error Failure =
          timeRuns(Invocation, {.Until = Invocation.Asked.Deadline},
                   "the original", 0)
              .moveInto(Times.Original))
    return Failure;
  auto Order = splitOrder(Invocation, NeedsAllFiles);
  if (!Order)
    return Order.takeError();
  if (llvm::Error Failure =
          timeRuns(Invocation, *Order, "the split", Times.Original.size())
              .moveInto(Times.Split))
    return Failure;
  return Times;
}

} // namespace ksplit::driver
