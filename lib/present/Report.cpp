#include "present/Report.h"
#include "emit/Checks.h"
#include "present/Findings.h"
#include "present/Standings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
using namespace search;
using llvm::formatv;

namespace {

std::string describeFigures(const toolchain::Figures &Compiled) {
  std::string Text = std::to_string(Compiled.Registers) + " registers";
  if (Compiled.SpillStoreBytes)
    Text += formatv(", spills {0} B and reloads {1} B",
                    Compiled.SpillStoreBytes, Compiled.SpillLoadBytes);
  if (Compiled.StackBytes)
    Text += formatv(", {0} B of stack", Compiled.StackBytes);
  if (Compiled.SharedBytes)
    Text += formatv(", {0} B of shared memory", Compiled.SharedBytes);
  return Text;
}

std::string percent(const toolchain::Occupancy &Resident) {
  return formatv("{0:F0}%", 100 * Resident.Fraction);
}

void printWeight(llvm::raw_ostream &Out, const Decision &Made) {
  for (auto [Index, Each] : llvm::enumerate(Made.Weight)) {
    Out << (Index == 0 ? "  weight     " : "             ")
        << describe(Each.Where) << " in " << Each.Function;
    if (Each.Arm)
      Out << ", in the arm from line " << Each.Arm->Line;
    if (Each.Loop)
      Out << ", in the loop on line " << Each.Loop->Line;
    if (Index + 1 < Made.Weight.size()) {
      Out << ", which calls\n";
      continue;
    }
    std::vector<std::string> Names;
    for (const auto &[Name, Registers] : Each.Largest)
      Names.push_back(formatv("{0} {1}", Name, Registers));
    if (Each.LiveVariables > Names.size())
      Names.push_back(formatv("{0} more", Each.LiveVariables - Names.size()));
    Out << ": about " << Each.Registers << " registers live";
    Out << (Names.empty() ? "" : " (" + llvm::join(Names, ", ") + ")") << "\n";
  }
}

void printKept(llvm::raw_ostream &Out, const model::Kernel &Kernel,
               const program::Program &Parts) {
  std::vector<std::string> Names;
  for (model::VariableId Id : Parts.KeptShared) {
    const model::Variable &Named = Kernel.Variables[Id];
    Names.push_back(Named.IsExtern
                        ? "all dynamic shared memory"
                        : formatv("{0} ({1} B)", Named.Name, Named.Size).str());
  }
  if (!Names.empty())
    Out << "    shared   each block keeps " << llvm::join(Names, ", ") << "\n";
  Names.clear();
  for (model::VariableId Id : llvm::make_first_range(Parts.Moved))
    Names.push_back(
        Kernel.Variables[Id].Name +
        (Kernel.Variables[Id].IsOnlySubscripted ? " (coalesced)" : ""));
  if (!Names.empty())
    Out << formatv("    scratch  {0} B a thread: {1}\n", Parts.MovedBytes,
                   llvm::join(Names, ", "));
}

std::string describeRounds(const program::Loop &Repeated) {
  if (Repeated.Slice)
    return formatv("in slices of the loop on line {0}{1}",
                   Repeated.Source->Where.Line,
                   Repeated.Waits ? ", each awaited by the host" : "");
  return formatv("{0} of the loop on line {1}",
                 Repeated.Trips
                     ? "in each iteration"
                     : formatv("in {0} rounds", Repeated.Rounds).str(),
                 Repeated.Source->Where.Line);
}

void printStages(llvm::raw_ostream &Out, const Decision &Made) {
  const program::Program &Parts = Made.Best->Parts;
  for (auto [Index, Each, Compiled] :
       llvm::enumerate(Parts.Stages, Made.Best->Compiled)) {
    Out << formatv("    stage {0}  ", Index + 1);
    if (Parts.isDispatch())
      Out << (Each.LeftOutLines.empty()
                  ? "the whole kernel"
                  : "without the arms from " +
                        emit::describeLines(Each.LeftOutLines));
    else if (Each.OutputLines.empty())
      Out << (Each.IsAfter ? "after " : "from ") << describe(Each.From);
    else
      Out << Each.OutputLines.size()
          << (Each.OutputLines.size() == 1 ? " output" : " outputs")
          << " from line " << Each.OutputLines.front() << " on";
    if (Each.Finishes)
      Out << ", to finish the loop on line " << Each.Finishes->Where.Line;
    else if (!Each.Within.empty())
      Out << ", " << describeRounds(Parts.Loops[Each.Within.back()]);
    Out << ": " << describeFigures(Compiled)
        << (Each.RegisterCap ? " (capped)" : "")
        << (Each.BlockThreads && !Parts.IsQueued
                ? formatv(", in blocks of {0}", Each.BlockThreads).str()
                : "")
        << ", occupancy "
        << percent(Made.model().forStage(Each.BlockThreads).occupancy(Compiled))
        << "\n";
  }
  std::vector<std::string> Names;
  for (const program::Field &Each : llvm::reverse(Parts.Fields))
    if (Each.isInFrame())
      Names.push_back(Each.Name);
  if (Parts.recordsInFrame())
    Names.emplace_back("where each thread is");
  Out << "    frame    "
      << (Names.empty() ? "nothing is carried"
                        : formatv("{0} B a thread: {1}", Parts.FrameBytes,
                                  llvm::join(Names, ", "))
                              .str())
      << "\n";
  printKept(Out, Made.kernel(), Parts);
  if (!Made.Splits)
    return;
  std::vector<std::string> Checks;
  for (const auto &[Bases, Both] : Parts.Checks.Apart)
    Checks.push_back(emit::argumentText(Made.kernel(), Bases.first) + " and " +
                     emit::argumentText(Made.kernel(), Bases.second) +
                     " do not overlap");
  if (!Parts.Checks.NonZero.empty() || !Parts.Checks.Gaps.empty())
    Checks.emplace_back("strides keep the accesses apart");
  if (llvm::any_of(Parts.Loops, [](const program::Loop &Each) {
        return Each.Trips.has_value();
      }))
    Checks.emplace_back("the arguments bound the loop");
  if (Made.LeastThreads == NeverWorthwhile)
    Checks = {"never, without --force"};
  else if (Made.LeastThreads)
    Checks.push_back(
        formatv("the grid has at least {0} threads for each multiprocessor",
                Made.LeastThreads));
  if (Made.IsAdaptive)
    Checks.emplace_back("it measures faster than the original");
  if (!Checks.empty())
    Out << "    runs if  " << llvm::join(Checks, "; ") << "\n";
  if (dependsOnData(Made) && Made.Purposes.empty())
    Out << "    note     the gain depends on the data: branches or loops "
           "decide how much each stage does\n";
}

} // namespace

std::string verdict(const Decision &Made) {
  if (!Made.Splits)
    return "left alone: " + Made.Reason;
  if (Made.Followed) {
    const std::optional<plan::Measurement> &Found = Made.Followed->Measured;
    return "as the plan file says: " + describeLayout(Made.Followed->Shape) +
           (Found ? formatv("; measured {0:F2}x on {1}",
                            Found->OriginalMilliseconds / Found->Milliseconds,
                            Found->Device)
                        .str()
                  : "");
  }
  if (!Made.Purposes.empty())
    return formatv("{0} stage{1}, so that {2}", Made.Best->Parts.Stages.size(),
                   Made.Best->Parts.Stages.size() == 1 ? "" : "s",
                   llvm::join(Made.Purposes, " and "));
  if (!Made.Best->Parts.Rolled.empty() && Made.Best->Parts.Stages.size() == 1)
    return formatv(
        "no cut, but '#pragma unroll 1' on the loop at {0}, predicted {1:F2}x",
        describe(*Made.Best->Parts.Rolled.begin()), Made.predictedGain());
  if (const program::Program &Parts = Made.Best->Parts;
      Parts.isUncut() && Parts.Stages.front().RegisterCap)
    return formatv("no cut, but at most {0} registers, predicted {1:F2}x",
                   Parts.Stages.front().RegisterCap, Made.predictedGain());
  if (Made.Best->Parts.IsDecidedOnDevice)
    return formatv("split by dispatch on the device into {0} stages, predicted "
                   "up to {1:F2}x",
                   Made.Best->Parts.Stages.size(), Made.predictedGain());
  if (Made.Best->Parts.isDispatch())
    return formatv("split by dispatch into {0} stage{1} beside the original, "
                   "predicted up to {2:F2}x",
                   Made.Best->Parts.Stages.size(),
                   Made.Best->Parts.Stages.size() == 1 ? "" : "s",
                   Made.predictedGain());
  if (Made.Best->Parts.IsQueued)
    return formatv("split into {0} stages with {1} queue{3}, predicted {2:F2}x "
                   "if threads spread evenly over the arms",
                   Made.Best->Parts.Stages.size(),
                   Made.Best->Parts.RecordedCuts.size(), Made.predictedGain(),
                   Made.Best->Parts.RecordedCuts.size() == 1 ? "" : "s");
  return formatv("split into a chain of {0} stage{1}, predicted {2:F2}x",
                 Made.Best->Parts.Stages.size(),
                 Made.Best->Parts.Stages.size() == 1 ? "" : "s",
                 Made.predictedGain());
}

void printKernel(llvm::raw_ostream &Out, const Decision &Made) {
  toolchain::Occupancy Resident = Made.model().occupancy(Made.Compiled);
  Out << describe(Made.kernel().Where) << ": " << Made.kernel().DisplayName
      << "\n"
      << "  ptxas      " << describeFigures(Made.Compiled)
      << (Made.Compiled.SpillStoreBytes || Made.Compiled.StackBytes
              ? ""
              : ", no spills, no stack")
      << " (sm_" << Made.In->Nvcc.settings().Architecture << ")\n"
      << formatv("  occupancy  {0} ({1} warps) with {2} threads a block{3}, "
                 "limited by {4}\n",
                 percent(Resident), Resident.Warps, Made.BlockThreads,
                 Made.BlockIsAssumed ? " (assumed)" : "",
                 nameOf(Resident.LimitedBy));
  printWeight(Out, Made);
  for (const Finding &Each : findingsOf(Made))
    Out << formatv("  {0,-11}{1}\n", Each.Kind, Each.Text);
  Out << "  plan       " << verdict(Made) << "\n";
  if (Made.Refusal && !Made.Refusal->Remedy.empty())
    Out << "             at " << describe(Made.Refusal->Where) << "; "
        << Made.Refusal->Remedy << "\n";
  if (Made.Best)
    printStages(Out, Made);
  if (Made.Missed)
    Out << "    note     " << describe(Made.Missed->Where) << ": "
        << Made.Missed->Message << "\n";
}

bool dependsOnData(const Decision &Made) {
  bool Depends =
      Made.Best->Parts.isDispatch() || !Made.Best->Parts.RecordedCuts.empty();
  for (const program::Stage &Each : Made.Best->Parts.Stages)
    Depends |= Each.Does.Cost.IsGuessed;
  return Depends;
}

void printReport(llvm::raw_ostream &Out, const Decisions &Made) {
  llvm::interleave(
      Made.Kernels, Out, [&](const Decision &Each) { printKernel(Out, Each); },
      "\n");
  if (Made.Kernels.empty())
    Out << "No kernels.\n";
}

void printSummary(llvm::raw_ostream &Out, const Decisions &Made, bool OfAll) {
  for (const Decision &Each : Made.Kernels)
    if (OfAll || Each.Splits)
      Out << Each.kernel().DisplayName << ": " << verdict(Each) << "\n";
}

} // namespace ksplit::present
