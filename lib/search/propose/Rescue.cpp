#include "search/propose/Rescue.h"
#include "program/cuts/Requests.h"
#include "program/stages/Settings.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;
using llvm::formatv;

namespace {

/// The driver reserves each thread's stack for all that can be resident: 9 GB
/// for this much on an H100. Below it, batches would cost more than that does.
constexpr unsigned LeastStackToMove = 32 * 1024;

void moveArrays(Facts &Analysis, unsigned StackBytes, unsigned BlockThreads,
                plan::Variant &Planned, Rescue &Out) {
  std::set<VariableId> Moved;
  for (VariableId Id : largeLocals(Analysis.kernel()))
    if (std::optional<Diagnostic> Why = program::whyUnmovable(Analysis, Id);
        !Why)
      Moved.insert(Id);
    else if (!Out.Shortfall)
      Out.Shortfall = Why;
  if (Moved.empty())
    return;
  Planned.Settings.Moved = declarationsOf(Analysis.kernel(), Moved);
  Out.Purposes.emplace_back("its large arrays are in scratch");
  Out.Limits.HasNoFallback |= StackBytes > LargestStack;
  constexpr uint64_t UsualCapMiB = 256;
  uint64_t Bytes = 0;
  for (VariableId Id : Moved)
    Bytes += program::movedBytesOf(Analysis.kernel().Variables[Id]);
  if (uint64_t Needed = (Bytes * BlockThreads >> 20) + 1; Needed > UsualCapMiB)
    Out.Shortfall = {Analysis.kernel().Where, Problem::Stack,
                     formatv("the arrays of a block of {0} threads exceed the "
                             "default cap on scratch",
                             BlockThreads),
                     formatv("run with KSPLIT_SCRATCH_MB={0} or more", Needed)};
}

class Slicer {
public:
  std::vector<plan::Cut> Cuts;
  std::optional<Diagnostic> Refusal;

  Slicer(Facts &Analysis, unsigned Iterations)
      : Analysis(Analysis), Iterations(Iterations) {}

  /// \p Times is how often the loops around it, since the last sliced one, run
  /// it.
  void visit(const Statement &Next, double Times = 1) {
    if (Next.GoesBack && !Refusal && !Next.Where.File.empty())
      Refusal = {Next.Where, Problem::Slice,
                 "a loop that a goto makes is not sliced",
                 "write it as a for or a while"};
    if (Next.Kind == Shape::Code)
      for (CallId Id : Analysis.effectsOf(Next).Calls)
        visit(Analysis.kernel().Calls[Id].Body, Times);
    if (Next.Kind != Shape::Loop) {
      for (const Statement &Child : Next.Children)
        visit(Child, Times);
      return;
    }
    // The header alone does not show that the body leaves the counter alone.
    // Only a range has a number for its Span, and its counter has no name.
    double Length =
        !Next.Span || Next.Span->Value || tripCountOf(Analysis, Next)
            ? Analysis.iterationsOf(Next)
            : 0;
    bool IsSliced =
        (Length == 0 || (Length > 1 && Times * Length > Iterations)) &&
        add(Next);
    // The threads of a barrier must count alike, and inner loops may differ.
    if (!IsSliced || (traitsOf(Analysis.flowOf(Next)) & Collective) == 0)
      visit(Next.Children[2], IsSliced ? 1 : Times * std::max(Length, 1.0));
  }

private:
  bool add(const Statement &Loop) {
    // A library's loops have no lines, and are taken to be short.
    if (Loop.Children[2].Children.empty() || Loop.Where.File.empty())
      return false;
    plan::Cut Top{.At = Loop.Children[2].Children.front().Id,
                  .Every = Iterations};
    auto Alone = program::buildProgram(
        Analysis, {},
        {.Variants = {{.Cuts = {Top}}}, .Limits = {.HasNoFallback = true}});
    if (Alone) {
      Cuts.push_back(Top);
      return true;
    }
    Diagnostic Why = toDiagnostic(Alone.takeError());
    if (!Refusal)
      Refusal = {Loop.Where, Problem::Slice,
                 "this loop is not sliced: " + Why.Message, Why.Remedy};
    return false;
  }

  Facts &Analysis;
  unsigned Iterations;
};

void slice(Facts &Analysis, const Demands &Asked, plan::Variant &Planned,
           Rescue &Out) {
  Planned.Settings.BatchBlocks = Asked.SliceBlocks;
  if (Asked.SliceBlocks)
    Out.Purposes.push_back(formatv("a launch has at most {0} block{1}",
                                   Asked.SliceBlocks,
                                   Asked.SliceBlocks == 1 ? "" : "s"));
  Slicer Loops(Analysis, Asked.SliceIterations);
  if (Asked.SliceIterations)
    Loops.visit(Analysis.kernel().Body);
  if (!Loops.Cuts.empty())
    Out.Purposes.push_back(
        formatv("a launch runs about {0} iterations", Asked.SliceIterations));
  if (Loops.Refusal)
    Out.Shortfall = Loops.Refusal;
  llvm::append_range(Planned.Cuts, Loops.Cuts);
  Out.Limits.HasNoFallback |= Asked.SliceBlocks || !Loops.Cuts.empty();
}

/// The most with which a block of the model's size launches.
unsigned launchableRegisters(const CostModel &Model) {
  toolchain::Figures Heaviest{toolchain::MostRegisters};
  return Model.occupancy(Heaviest).Warps ? Heaviest.Registers
                                         : Model.nextRegisterStep(Heaviest);
}

} // namespace

std::vector<VariableId> largeLocals(const Kernel &Kernel) {
  std::vector<VariableId> Large;
  for (auto [Id, Named] : llvm::enumerate(Kernel.Variables))
    if (program::isLargeLocal(Named))
      Large.push_back(Id);
  std::ranges::sort(Large, std::greater(), [&](VariableId Id) {
    return std::pair(Kernel.Variables[Id].Size, ~Id);
  });
  return Large;
}

Rescue planRescue(const Subject &Kernel, const Demands &Asked,
                  plan::Variant &Planned) {
  Facts &Analysis = *Kernel.Analysis;
  const CostModel &Model = Kernel.Model;
  Rescue Out;
  const toolchain::Figures &Whole = Model.measured();
  unsigned Bound = Analysis.kernel().MostThreads;
  if (!Kernel.blockIsAssumed() &&
      Whole.Registers > launchableRegisters(Model) &&
      (Bound == 0 || Model.blockThreads() <= Bound)) {
    Out.Limits.BlockThreads = Model.blockThreads();
    Out.Purposes.push_back(
        formatv("it launches with {0} threads a block", Model.blockThreads()));
  }
  if (Asked.MostRegisters && Whole.Registers > Asked.MostRegisters) {
    Out.Limits.Registers =
        std::min(Asked.MostRegisters, launchableRegisters(Model));
    Out.Purposes.push_back(
        formatv("each stage fits {0} registers", Asked.MostRegisters));
  }
  if (Whole.StackBytes >= LeastStackToMove)
    moveArrays(Analysis, Whole.StackBytes, Model.blockThreads(), Planned, Out);
  slice(Analysis, Asked, Planned, Out);
  return Out;
}

plan::Plan withSmallBlocks(const CostModel &Model, const Candidate &Guessed) {
  constexpr unsigned SmallBlock = 128;
  // The guess may be low, and a small block costs little.
  constexpr double Doubt = 1.5;
  plan::Plan Plan = Guessed.Plan;
  if (!Plan.Limits.BlockThreads)
    return Plan;
  std::vector<plan::StageSettings> All = Plan.stageSettings();
  for (auto [Settings, Stage, Estimate] :
       llvm::zip(All, Guessed.Program->stages(), Guessed.Stages))
    if (!Settings.Block &&
        Doubt * Estimate.Compiled.Registers > launchableRegisters(Model) &&
        !program::whyNotReshaped(Guessed.Program->Variants[Estimate.Variant],
                                 *Stage))
      Settings.Block = SmallBlock;
  Plan.setStageSettings(All);
  return Plan;
}

void holdToLimits(const CostModel &Model, Candidate &Guessed) {
  const plan::Limits &Limits = Guessed.Plan.Limits;
  if (!Limits.needsCopy())
    return;
  for (auto [Settings, Estimate] :
       llvm::zip(Guessed.Plan.stageSettings(), Guessed.Stages)) {
    unsigned Most = Limits.Registers ? Limits.Registers
                    : Settings.Block ? toolchain::MostRegisters
                                     : launchableRegisters(Model);
    toolchain::Figures &Guess = Estimate.Compiled;
    unsigned Excess = Guess.Registers - std::min(Guess.Registers, Most);
    Guess.Registers -= Excess;
    Guess.SpillStoreBytes += 4 * Excess;
    Guess.SpillLoadBytes += 4 * Excess;
  }
}

} // namespace ksplit::search
