#include "present/Report.h"
#include "analysis/host/HostText.h"
#include "emit/Stages.h"
#include "plan/Naming.h"
#include "present/EditReport.h"
#include "present/Findings.h"
#include "present/Standings.h"
#include "program/mappings/Mapping.h"
#include "search/mappings/MappingModel.h"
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

void printWeight(llvm::raw_ostream &Out, const Decision &Verdict) {
  for (auto [Index, Point] : llvm::enumerate(Verdict.Kernel->Weight)) {
    Out << (Index == 0 ? "  weight     " : "             ")
        << describe(Point.Where) << " in " << Point.Function;
    if (Point.Arm)
      Out << ", in the arm from line " << Point.Arm->Line;
    if (Point.Loop)
      Out << ", in the loop on line " << Point.Loop->Line;
    if (Index + 1 < Verdict.Kernel->Weight.size()) {
      Out << ", which calls\n";
      continue;
    }
    std::vector<std::string> Names;
    for (const auto &[Name, Registers] : Point.Largest)
      Names.push_back(formatv("{0} {1}", Name, Registers));
    if (Point.LiveVariables > Names.size())
      Names.push_back(formatv("{0} more", Point.LiveVariables - Names.size()));
    Out << ": about " << Point.Registers << " registers live";
    Out << (Names.empty() ? "" : " (" + llvm::join(Names, ", ") + ")") << "\n";
  }
}

void printKept(llvm::raw_ostream &Out, const model::Kernel &Kernel,
               const program::Variant &Built) {
  std::vector<std::string> Names;
  for (model::VariableId Id : Built.KeptShared) {
    const model::Variable &Named = Kernel.Variables[Id];
    Names.push_back(Named.IsExtern
                        ? "all dynamic shared memory"
                        : formatv("{0} ({1} B)", Named.Name, Named.Size).str());
  }
  if (!Names.empty())
    Out << "    shared   each block keeps " << llvm::join(Names, ", ") << "\n";
  for (model::VariableId Id : Built.SharedTables)
    Out << formatv("    table    all blocks get one copy of {0} ({1} B)\n",
                   Kernel.Variables[Id].Name, Kernel.Variables[Id].Size);
  Names.clear();
  for (model::VariableId Id : llvm::make_first_range(Built.Moved))
    Names.push_back(
        Kernel.Variables[Id].Name +
        (Kernel.Variables[Id].IsOnlySubscripted ? " (coalesced)" : ""));
  if (!Names.empty())
    Out << formatv("    scratch  {0} B a thread: {1}\n", Built.MovedBytes,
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

void printStage(llvm::raw_ostream &Out, const Decision &Verdict, size_t Index) {
  const StageEstimate &Estimate = Verdict.Best->Stages[Index];
  const program::Variant &Variant =
      Verdict.Best->Program->Variants[Estimate.Variant];
  const program::Stage &Stage = *Verdict.Best->Program->stages()[Index];
  Out << formatv("    stage {0}  ", Index + 1);
  if (Stage.Team.Lanes)
    Out << formatv("teams of {0} lanes share {1}", Stage.Team.Lanes,
                   emit::describeLoops(Stage.Team.lines()));
  else if (Verdict.Best->Program->dispatches() && Variant.Stages.size() == 1)
    Out << (Variant.LeftOut.empty()
                ? "the whole kernel"
                : "without the arms from " +
                      emit::describeLines(Variant.leftOutLines()));
  else if (Stage.OutputLines.empty())
    Out << (Stage.IsAfter ? "after " : "from ") << describe(Stage.From);
  else
    Out << Stage.OutputLines.size()
        << (Stage.OutputLines.size() == 1 ? " output" : " outputs")
        << " from line " << Stage.OutputLines.front() << " on";
  if (Stage.Finishes)
    Out << ", to finish the loop on line " << Stage.Finishes->Where.Line;
  else if (!Stage.Within.empty())
    Out << ", " << describeRounds(Variant.Loops[Stage.Within.back()]);
  unsigned Block = Stage.Settings.Block;
  Out << ": " << describeFigures(Estimate.Compiled)
      << (Stage.Settings.Registers ? " (capped)" : "")
      << (Block != program::mappingOf(Stage.Mapping).usualBlock(Stage)
              ? formatv(", in blocks of {0}", Block).str()
              : "")
      << ", occupancy "
      << percent(Verdict.model().forStage(Block).occupancy(Estimate.Compiled))
      << "\n";
}

void printFrame(llvm::raw_ostream &Out, const model::Kernel &Kernel,
                const program::Variant &Variant) {
  std::vector<std::string> Names;
  for (const program::Field &Carried : llvm::reverse(Variant.Fields))
    if (Carried.isInFrame())
      Names.push_back(Carried.Name);
  if (!Variant.RecordedCuts.empty())
    Names.emplace_back("where each thread is");
  Out << "    frame    "
      << (Names.empty() ? "nothing is carried"
                        : formatv("{0} B a thread: {1}", Variant.FrameBytes,
                                  llvm::join(Names, ", "))
                              .str())
      << "\n";
  printKept(Out, Kernel, Variant);
}

std::string describeThreads(unsigned LeastThreads) {
  return formatv("the grid has at least {0} threads for each multiprocessor",
                 LeastThreads);
}

std::string describeCuts(const Candidate &Best, size_t Variant, double Gain) {
  return modelOf(regroupingOf(Best.Plan.Variants[Variant]))
      .describe(Best.Program->Variants[Variant], formatv("{0:F2}x", Gain));
}

void printVariantHead(llvm::raw_ostream &Out, const Decision &Verdict,
                      size_t Index) {
  const Candidate &Best = *Verdict.Best;
  std::vector<std::string> Tests;
  if (const analysis::HostExpr &Holds = Best.Program->Variants[Index].Holds;
      !Holds.isTrue())
    Tests.push_back(analysis::HostText{Verdict.kernel()}.ofTest(Holds));
  if (unsigned LeastThreads = Best.Plan.Variants[Index].Assumes.LeastThreads)
    Tests.push_back(describeThreads(LeastThreads));
  const plan::Variant &Planned = Best.Plan.Variants[Index];
  if (unsigned Most = Planned.Assumes.MostThreads)
    Tests.push_back(formatv(
        "the grid has at most {0} threads for each multiprocessor", Most));
  if (unsigned Least = Planned.Settings.Team.LeastIterations)
    Tests.push_back(
        formatv("its loops may have {0} iterations or more", Least));
  double Gain = Verdict.Kernel->worstGain(
      [&](const CostModel &Model) { return Best.gainOf(Index, Model); });
  Out << "    variant  " << (Index == 0 ? "" : "otherwise")
      << (Tests.empty() ? ""
          : Index == 0  ? "if "
                        : ", if ")
      << llvm::join(Tests, " and ")
      << (Best.isPredictable() ? ": " + describeCuts(Best, Index, Gain) : "")
      << "\n";
}

std::vector<std::string> describeChecks(const Decision &Verdict) {
  const program::Program &Program = *Verdict.Best->Program;
  if (Program.LeastThreads == plan::NeverWorthwhile)
    return {"never, without --force"};
  std::vector<std::string> Checks;
  auto Add = [&](const std::string &Check) {
    if (!llvm::is_contained(Checks, Check))
      Checks.push_back(Check);
  };
  for (const program::Variant &Variant : Program.Variants) {
    for (auto [First, Second] : llvm::make_first_range(Variant.Checks.Apart))
      Add(analysis::argumentText(Verdict.kernel(), First) + " and " +
          analysis::argumentText(Verdict.kernel(), Second) + " do not overlap");
    if (!Variant.Checks.NonZero.empty() || !Variant.Checks.Gaps.empty())
      Add("strides keep the accesses apart");
  }
  if (llvm::any_of(Program.Variants, [](const program::Variant &Variant) {
        return llvm::any_of(Variant.Loops, [](const program::Loop &Repeated) {
          return Repeated.Trips.has_value();
        });
      }))
    Add("the arguments bound the loop");
  if (Program.LeastThreads)
    Add(describeThreads(Program.LeastThreads) +
        (Program.SmallThreads
             ? formatv(", or at most {0}", Program.SmallThreads).str()
             : ""));
  if (Verdict.IsAdaptive)
    Add("it measures faster than the original");
  return Checks;
}

void printStages(llvm::raw_ostream &Out, const Decision &Verdict) {
  const Candidate &Best = *Verdict.Best;
  size_t Next = 0;
  for (auto [Index, Variant] : llvm::enumerate(Best.Program->Variants)) {
    if (Best.isChainOfArm(Index) || Best.Plan.hasConstants() ||
        (Best.Plan.servesSmallGrids() &&
         (Best.Plan.Variants.size() > 1 ||
          Best.Plan.Variants[0].dependsOnSize())))
      printVariantHead(Out, Verdict, Index);
    for (size_t End = Next + Variant.Stages.size(); Next < End; ++Next)
      printStage(Out, Verdict, Next);
    if (Best.isChainOfArm(Index) || Variant.takesScratch() ||
        (Next == Best.Stages.size() &&
         !Best.Plan.Variants[Index].isForSmallGrids()))
      printFrame(Out, Verdict.kernel(), Variant);
  }
  printEdits(Out, Verdict);
  if (!Verdict.Splits)
    return;
  if (std::vector<std::string> Checks = describeChecks(Verdict);
      !Checks.empty())
    Out << "    runs if  " << llvm::join(Checks, "; ") << "\n";
  if (dependsOnData(Verdict) && !Best.Program->isOnlyEdited() &&
      Verdict.Asked.Purposes.empty())
    Out << "    note     the gain depends on the data: branches or loops "
           "decide how much each stage does\n";
}

std::string describeSplit(const Decision &Verdict, const Candidate &Best) {
  size_t Stages = Best.Stages.size();
  const char *Plural = Stages == 1 ? "" : "s";
  double Gain = Verdict.predictedGain();
  if (!Verdict.Asked.Purposes.empty())
    return formatv("{0} stage{1}, so that {2}", Stages, Plural,
                   llvm::join(Verdict.Asked.Purposes, " and "));
  if (Best.Plan.hasConstants())
    return formatv("split into {0} variant{1} for constant arguments; `ksplit "
                   "validate` measures the gain",
                   Best.Plan.Variants.size(),
                   Best.Plan.Variants.size() == 1 ? "" : "s");
  if (Best.Program->isOnlyEdited())
    return describeEdits(Verdict);
  if (std::set<Location> Loops = Best.Program->rolledLoops();
      !Loops.empty() && Stages == 1)
    return formatv(
        "no cut, but '#pragma unroll 1' on the loop at {0}, predicted {1:F2}x",
        describe(*Loops.begin()), Gain);
  if (unsigned Cap = Best.Plan.stageSettings().front().Registers;
      Cap && Best.Program->isUncut())
    return formatv("no cut, but at most {0} registers, predicted {1:F2}x", Cap,
                   Gain);
  if (Best.Plan.leavesOutArms())
    return formatv(
        "split by dispatch{0} into {1} stage{2}{3}, predicted up to {4:F2}x",
        Best.Plan.IsSelectedOnDevice ? " on the device" : "", Stages, Plural,
        Best.Plan.IsSelectedOnDevice ? "" : " beside the original", Gain);
  return "split into " + describeCuts(Best, 0, Gain);
}

} // namespace

std::string verdict(const Decision &Verdict) {
  if (!Verdict.Splits)
    return "left alone: " + Verdict.Reason;
  if (Verdict.Asked.Followed) {
    const std::optional<plan::Measurement> &Measured =
        Verdict.Asked.Followed->Measured;
    return "as the plan file says: " +
           describePlan(
               plan::namePlan(*Verdict.Kernel->Analysis, Verdict.Best->Plan)) +
           (Measured ? formatv("; measured {0:F2}x on {1}",
                               Measured->OriginalMilliseconds /
                                   Measured->Milliseconds,
                               Measured->Device)
                           .str()
                     : "");
  }
  const Candidate *Large = Verdict.forLargeGrids();
  std::string Text = Large ? describeSplit(Verdict, *Large) : "";
  for (const plan::Variant &Planned : Verdict.Best->Plan.Variants)
    if (Planned.hasTeam())
      Text += formatv("{0}teams of {1} lanes{2}", Text.empty() ? "" : "; ",
                      Planned.Settings.Team.Lanes,
                      Planned.Assumes.MostThreads ? " on a small grid" : "");
    else if (Planned.isForSmallGrids())
      Text +=
          formatv("{0}blocks of {1} on a small grid", Text.empty() ? "" : "; ",
                  Planned.Settings.Stages.front().Block);
  return Text;
}

std::string nextStep(const Decision &Verdict) {
  const Subject &Kernel = *Verdict.Kernel;
  toolchain::Occupancy Resident = Verdict.model().occupancy(Kernel.Compiled);
  bool IsHeavy = Kernel.Compiled.SpillStoreBytes > 0 ||
                 (Resident.LimitedBy == toolchain::Limit::Registers &&
                  Resident.Fraction < 0.5);
  if (Verdict.Splits || !IsHeavy || Verdict.kernel().IsSkipped)
    return "";
  // Looking for a hazard takes long, so only a refusal is asked.
  if (!Verdict.Refusal || !Kernel.hazard())
    return "`ksplit tune` measures register caps, and other changes that no "
           "prediction covers";
  if (Kernel.mayBeCapped())
    return "--max-registers caps it with no cut, and `ksplit validate` "
           "measures that";
  if (!Verdict.Refusal->Remedy.empty())
    return Verdict.Refusal->Remedy;
  return formatv("see '{0}' in the manual's list of diagnostics",
                 nameOf(Verdict.Refusal->Kind));
}

void printKernel(llvm::raw_ostream &Out, const Decision &Verdict) {
  toolchain::Occupancy Resident =
      Verdict.model().occupancy(Verdict.Kernel->Compiled);
  Out << describe(Verdict.kernel().Where) << ": "
      << Verdict.kernel().DisplayName << "\n"
      << "  ptxas      " << describeFigures(Verdict.Kernel->Compiled)
      << (Verdict.Kernel->Compiled.SpillStoreBytes ||
                  Verdict.Kernel->Compiled.StackBytes
              ? ""
              : ", no spills, no stack")
      << " (sm_" << Verdict.Kernel->nvcc().Architecture << ")\n"
      << formatv("  occupancy  {0} ({1} warps) with {2} threads a block{3}, "
                 "limited by {4}\n",
                 percent(Resident), Resident.Warps,
                 Verdict.model().blockThreads(),
                 Verdict.Kernel->blockIsAssumed() ? " (assumed)" : "",
                 nameOf(Resident.LimitedBy));
  printWeight(Out, Verdict);
  for (const Finding &Remark : findingsOf(Verdict))
    Out << formatv("  {0,-11}{1}\n", Remark.Kind, Remark.Text);
  Out << "  plan       " << verdict(Verdict) << "\n";
  if (Verdict.Refusal && !Verdict.Refusal->Remedy.empty())
    Out << "             at " << describe(Verdict.Refusal->Where) << "; "
        << Verdict.Refusal->Remedy << "\n";
  if (Verdict.Best)
    printStages(Out, Verdict);
  if (Verdict.Splits && !Verdict.forLargeGrids() &&
      !Verdict.WhyOnlySmallGrids.empty())
    Out << "    note     other launches are left alone: "
        << Verdict.WhyOnlySmallGrids << "\n";
  if (Verdict.Missed)
    Out << "    note     " << describe(Verdict.Missed->Where) << ": "
        << Verdict.Missed->Message << "\n";
  if (std::string Step = nextStep(Verdict);
      !Step.empty() && !(Verdict.Refusal && Step == Verdict.Refusal->Remedy))
    Out << "  next       " << Step << "\n";
}

bool dependsOnData(const Decision &Verdict) {
  const program::Program &Program = *Verdict.Best->Program;
  bool Depends = Program.leavesOutArms();
  for (const program::Stage *Stage : Program.stages())
    Depends |=
        !Stage->Keys.empty() || Stage->AsksFrame || Stage->Does.Cost.IsGuessed;
  return Depends;
}

std::vector<std::string> describeOthers(const Decisions &Outcome) {
  std::vector<std::string> Lines;
  std::set<std::string> Names;
  unsigned Count = 0;
  unsigned Registers = 0;
  for (const search::OtherKernel &Other : Outcome.Others) {
    if (!Other.IsOfLibrary) {
      Lines.push_back(formatv(
          "{0}: {1}; left alone, as ksplit does not find it in the source",
          Other.Name, describeFigures(Other.Compiled)));
      continue;
    }
    ++Count;
    Names.insert(Other.Name);
    Registers = std::max(Registers, Other.Compiled.Registers);
  }
  if (Count)
    Lines.push_back(formatv("Libraries have {0} kernel{1} of their own, with "
                            "up to {2} registers: {3}",
                            Count, Count == 1 ? "" : "s", Registers,
                            llvm::join(Names, ", ")));
  return Lines;
}

void printReport(llvm::raw_ostream &Out, const Decisions &Outcome) {
  llvm::interleave(
      Outcome.Kernels, Out,
      [&](const Decision &Verdict) { printKernel(Out, Verdict); }, "\n");
  std::vector<std::string> Lines = describeOthers(Outcome);
  if (!Outcome.Kernels.empty() && !Lines.empty())
    Out << "\n";
  for (const std::string &Line : Lines)
    Out << Line << "\n";
  if (Outcome.Kernels.empty() && Lines.empty())
    Out << "No kernels.\n";
}

void printSummary(llvm::raw_ostream &Out, const Decisions &Outcome,
                  bool OfAll) {
  for (const Decision &Outcome : Outcome.Kernels)
    if (OfAll || Outcome.Splits)
      Out << Outcome.kernel().DisplayName << ": " << verdict(Outcome) << "\n";
}

} // namespace ksplit::present
