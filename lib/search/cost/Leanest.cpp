#include "search/cost/Leanest.h"
#include "analysis/host/Simplify.h"
#include "search/Thresholds.h"
#include "search/cost/Invariants.h"
#include "search/cost/Scenarios.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

/// Adds up the cost and the accesses of code, less its idle statements.
class Tally {
public:
  Effects Does;
  /// What the frame need not carry, as no thread gets there.
  double IdleFrameBytes = 0;

  Tally(Facts &Analysis, const program::Variant &Variant,
        const plan::StatementIds &Idle, const Node &Root)
      : Analysis(Analysis), Variant(Variant), Idle(Idle) {
    visit(Root, 1);
  }

private:
  double iterationsOf(const Node &Loop) const {
    constexpr double Few = 4;
    bool HasRounds =
        llvm::any_of(Variant.Loops, [&](const program::Loop &Repeated) {
          return Repeated.Source == Loop.Source;
        });
    return Loop.Iterations > 0 || HasRounds ? Loop.likelyIterations() : Few;
  }

  void visitCode(const Effects &Own, double Times) {
    Does.Cost.add(Own.Cost, Times);
    llvm::DenseSet<const Access *> OfCallees;
    for (CallId Id : Own.Calls) {
      const Call &Site = Analysis.kernel().Calls[Id];
      if (Site.SummaryOf != None)
        continue;
      const Effects &Inner = Analysis.effectsOf(Id);
      Does.Cost.add(Inner.Cost, -Times);
      OfCallees.insert_range(llvm::make_first_range(Inner.Accesses));
      visit(Analysis.flowOf(Site.Body), Times);
    }
    for (auto [Touch, Count] : Own.Accesses)
      if (!OfCallees.contains(Touch))
        Does.Accesses.emplace_back(Touch, Count * Times);
  }

  void visit(const Node &Next, double Times) {
    if (Next.IsRuledOut || Idle.contains(Next.Id))
      return forEachNode(Next, [&](const Node &Part) {
        if (Part.Part == Role::Carry && Variant.Fields[Part.Tag].isInFrame())
          IdleFrameBytes += static_cast<double>(
              Analysis.kernel().Places[Variant.Fields[Part.Tag].Place].Size);
      });
    if (Next.Kind == Shape::Code)
      visitCode(*Next.Own, Times);
    for (auto [Index, Child] : llvm::enumerate(Next.Children))
      visit(Child, Next.Kind == Shape::Loop && Index > 0
                       ? Times * iterationsOf(Next)
                       : Times);
  }

  Facts &Analysis;
  const program::Variant &Variant;
  const plan::StatementIds &Idle;
};

/// \p Estimate, for code that does \p Lean where it was taken to do \p Full.
/// What the estimate holds besides the code stays.
Profile reduced(const Facts &Analysis, Profile Estimate, const Effects &Full,
                const Tally &Lean) {
  Profile Before = profileOf(Analysis, Full);
  Profile After = profileOf(Analysis, Lean.Does);
  auto Reduce = [](double &Amount, double Old, double New) {
    // A mapping may have shortened the code's loops already.
    if (New < Old)
      Amount -= std::min(Amount, Old) * (1 - std::max(New, 0.0) / Old);
  };
  for (double Work::*Part : {&Work::Instructions, &Work::Doubles, &Work::Stall,
                             &Work::DependentLoads})
    Reduce(Estimate.Cost.*Part, Before.Cost.*Part, After.Cost.*Part);
  for (double Profile::*Part :
       {&Profile::LoadedBytes, &Profile::MemoryBytes, &Profile::SharedBytes})
    Reduce(Estimate.*Part, Before.*Part, After.*Part);
  Estimate.MemoryBytes -= std::min(Estimate.MemoryBytes, Lean.IdleFrameBytes);
  return Estimate;
}

/// The launches that the earlier variants leave to it, and that it takes.
HostExpr selectionOf(const program::Program &Program, size_t Variant) {
  std::vector<HostExpr> Tests = {Program.Variants[Variant].Holds};
  for (const program::Variant &Earlier :
       llvm::ArrayRef(Program.Variants).take_front(Variant))
    Tests.push_back(!Earlier.Holds);
  return HostExpr::allOf(Tests);
}

double splitClocks(const Subject &Kernel, const Candidate &Compiled,
                   size_t Variant, const plan::StatementIds &Idle) {
  Facts &Analysis = *Kernel.Analysis;
  Candidate Lean = Compiled;
  for (auto [Stage, Estimate] :
       llvm::zip(Compiled.Program->stages(), Lean.Stages))
    if (Estimate.Variant == Variant)
      Estimate.Work = reduced(
          Analysis, Estimate.Work, Stage->Does,
          {Analysis, Compiled.Program->Variants[Variant], Idle, Stage->Body});
  return Lean.clocksOf(Variant, Kernel.Model);
}

} // namespace

Leanest predictLeanest(const Subject &Kernel, const Candidate &Compiled,
                       size_t Variant) {
  // A program does not launch a kernel for less of its work than this.
  constexpr double LeastShare = 0.02;
  constexpr double Tolerance = 1.05;
  const program::Variant &Built = Compiled.Program->Variants[Variant];
  if (Built.Stages.size() < 2)
    return {};
  Facts &Analysis = *Kernel.Analysis;
  const CostModel &Model = Kernel.Model;
  std::vector<Arm> Arms = program::findArms(
      Analysis, Overlap(Analysis, Kernel.Launches.Same), /*MayLoad=*/true);
  std::vector<Scenario> Scenarios =
      findScenarios(Analysis, sizeableOf(Analysis, Arms), Arms);
  Scenarios.push_back({{}, HostExpr::truth(true)});

  plan::StatementIds NotRepeated;
  for (const program::Loop &Repeated : Built.Loops)
    NotRepeated.merge(invariantsOf(Analysis, *Repeated.Source));
  for (llvm::ArrayRef<const Statement *> Lacking : Built.LeftOut)
    for (const Statement *Part : Lacking)
      NotRepeated.insert(Part->Id);
  Node Whole = Analysis.flowOf(Analysis.kernel().Body);
  HostExpr Taken = selectionOf(*Compiled.Program, Variant);

  Leanest Worst{HUGE_VAL};
  double Most = 0;
  for (const Scenario &Launch : llvm::reverse(Scenarios)) {
    if (!Launch.LeftOut.empty() &&
        !mayHold(HostExpr::allOf({Taken, Launch.Holds})))
      continue;
    plan::StatementIds Idle = program::statementsOf(Launch.LeftOut);
    plan::StatementIds Saved = NotRepeated;
    Saved.insert(Idle.begin(), Idle.end());
    double Original =
        Model.clocks(reduced(Analysis, Model.whole(), Analysis.effects(),
                             {Analysis, Built, Saved, Whole}),
                     Model.measured());
    Most = std::max(Most, Original);
    if (Original < LeastShare * Most)
      continue;
    double Split = splitClocks(Kernel, Compiled, Variant, Idle);
    if (Tolerance * Original > Split)
      Worst.LeastThreads = std::max(
          Worst.LeastThreads,
          threadsToRepay(Tolerance * Original - Split, launchesOf(Built)));
    if (Original / Split >= Worst.Gain)
      continue;
    Worst.Gain = Original / Split;
    Worst.IdleLines.clear();
    for (const Arm *Left : Launch.LeftOut)
      Worst.IdleLines.push_back(Left->Statements.front()->Where.Line);
  }
  return Worst;
}

} // namespace ksplit::search
