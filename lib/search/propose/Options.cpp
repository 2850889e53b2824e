#include "search/propose/Options.h"
#include "analysis/host/Simplify.h"
#include "search/cost/Scenarios.h"
#include "search/propose/Dispatch.h"

namespace ksplit::search {
using namespace analysis;

namespace {

bool haveOptions(llvm::ArrayRef<const Arm *> Sizeable,
                 llvm::ArrayRef<Arm> Arms) {
  for (const Arm *One : Sizeable)
    for (const Arm *Other : Sizeable)
      if (One != Other && !isWithin(Arms, *One, *Other) &&
          !isWithin(Arms, *Other, *One) &&
          mayHold(HostExpr::allOf({One->Runs, Other->Runs})))
        return true;
  return false;
}

/// A variant, apart from its plan.
struct Part {
  plan::Variant Planned;
  std::vector<toolchain::Figures> Compiled;
  /// Of its first stage.
  unsigned Warps = 0;
  double Instructions = 0;

  unsigned spills() const { return Compiled.front().SpillStoreBytes; }
};

std::vector<Part> partsOf(const CostModel &Model, const Candidate &Whole) {
  std::vector<Part> Parts;
  for (const plan::Variant &Planned : Whole.Plan.Variants)
    Parts.push_back({Planned});
  for (const StageEstimate &Stage : Whole.Stages) {
    Part &Own = Parts[Stage.Variant];
    if (Own.Compiled.empty()) {
      Own.Warps = Model.occupancy(Stage.Compiled).Warps;
      Own.Instructions = Stage.Work.Cost.Instructions;
    }
    Own.Compiled.push_back(Stage.Compiled);
  }
  return Parts;
}

bool isLighter(const CostModel &Model, const Part &Uncut) {
  return Uncut.Warps >= LeastStep * Model.occupancy(Model.measured()).Warps ||
         2 * Uncut.spills() < Model.measured().SpillStoreBytes;
}

/// The lightest first, without those whose launches another takes as well.
void thinOut(llvm::ArrayRef<Arm> Arms, std::vector<Part> &Uncut) {
  constexpr size_t MostVariants = 6;
  constexpr double NearlyAsMany = 0.85;
  std::ranges::sort(Uncut, std::greater(), [](const Part &Own) {
    return std::tuple(Own.Warps, ~Own.spills(), Own.Instructions);
  });
  for (auto Own = Uncut.begin(); Own != Uncut.end();) {
    bool IsCovered = llvm::any_of(Uncut, [&](const Part &Other) {
      return &Other != &*Own && Other.Warps >= NearlyAsMany * Own->Warps &&
             Other.spills() <= Own->spills() &&
             !mayHold(HostExpr::allOf(
                 {testOf(Arms, Own->Planned), !testOf(Arms, Other.Planned)}));
    });
    Own = IsCovered ? Uncut.erase(Own) : Own + 1;
  }
  Uncut.resize(std::min(Uncut.size(), MostVariants));
}

std::optional<Candidate> join(const Subject &Kernel,
                              llvm::ArrayRef<Part> Parts) {
  plan::Plan Plan;
  for (const Part &Own : Parts)
    Plan.Variants.push_back(Own.Planned);
  dropUnreachable(Kernel, Plan);
  std::optional<Candidate> Joined =
      Plan.leavesOutArms()
          ? llvm::expectedToOptional(makeCandidate(Kernel, Plan))
          : std::nullopt;
  if (!Joined)
    return Joined;
  auto Stage = Joined->Stages.begin();
  for (const plan::Variant &Planned : Plan.Variants)
    for (const toolchain::Figures &Compiled :
         std::ranges::find(Parts, Planned, &Part::Planned)->Compiled)
      Stage++->Compiled = Compiled;
  Joined->predict(Kernel.Model);
  return Joined;
}

} // namespace

std::optional<Candidate> sampleOptions(const Subject &Kernel) {
  // Each variant takes nearly as long to compile as the kernel.
  constexpr unsigned BudgetBytes = 600 * 1024;
  size_t Most = std::clamp(
      BudgetBytes / std::max(Kernel.Compiled.CodeBytes, 1U), 3U, 10U);
  Facts &Analysis = *Kernel.Analysis;
  std::vector<Arm> Arms = armsOf(Kernel, /*OnDevice=*/false);
  std::vector<const Arm *> Sizeable = sizeableOf(Analysis, Arms);
  llvm::erase_if(Sizeable, [&](const Arm *Taken) {
    CallSet Expanded;
    return whyKept(Analysis, *Taken, Expanded).has_value();
  });
  if (!haveOptions(Sizeable, Arms))
    return std::nullopt;
  std::vector<Scenario> All = findScenarios(Analysis, Sizeable, Arms);
  size_t Count = std::min(All.size(), Most);
  plan::Plan Sample;
  for (size_t Index = 0; Index < Count; ++Index) {
    plan::Variant Planned;
    for (const Arm *Left : All[Index * All.size() / Count].LeftOut)
      Planned.Assumes.LeftOut.insert(Left->First);
    if (llvm::expectedToOptional(hasEffect(Analysis, Arms, Planned))
            .value_or(false))
      Sample.Variants.push_back(std::move(Planned));
  }
  std::optional<Candidate> Built =
      Sample.Variants.empty()
          ? std::nullopt
          : llvm::expectedToOptional(makeCandidate(Kernel, Sample));
  if (Built)
    Built->IsSampling = true;
  return Built;
}

void adoptSample(const Subject &Kernel, std::vector<Candidate> &Compiled) {
  auto Sample = llvm::find_if(Compiled, std::mem_fn(&Candidate::IsSampling));
  if (Sample == Compiled.end())
    return;
  std::vector<Part> Sampled = partsOf(Kernel.Model, *Sample);
  Compiled.erase(Sample);
  llvm::erase_if(Sampled, [&](const Part &Uncut) {
    return !isLighter(Kernel.Model, Uncut);
  });
  if (Sampled.empty())
    return;
  std::vector<Arm> Arms = armsOf(Kernel, /*OnDevice=*/false);
  auto Extend = [&](llvm::ArrayRef<Part> Own) {
    auto HasCuts = [](const Part &One) { return !One.Planned.Cuts.empty(); };
    std::vector<Part> Parts = Sampled;
    llvm::copy_if(Own, std::back_inserter(Parts), [&](const Part &One) {
      return !HasCuts(One) && isLighter(Kernel.Model, One);
    });
    thinOut(Arms, Parts);
    llvm::copy_if(Own, std::back_inserter(Parts), HasCuts);
    return join(Kernel, Parts);
  };
  bool IsAdopted = false;
  for (Candidate &Other : Compiled)
    if (Other.Plan.leavesOutArms() && !Other.Plan.IsSelectedOnDevice)
      if (std::optional<Candidate> Extended =
              Extend(partsOf(Kernel.Model, Other))) {
        Other = std::move(*Extended);
        IsAdopted = true;
      }
  if (std::optional<Candidate> Alone = IsAdopted ? std::nullopt : Extend({}))
    Compiled.push_back(std::move(*Alone));
}

} // namespace ksplit::search
