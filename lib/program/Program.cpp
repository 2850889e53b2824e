#include "program/Program.h"
#include "analysis/host/Simplify.h"
#include "program/cuts/Arms.h"
#include "program/mappings/Mapping.h"
#include "program/stages/Constants.h"
#include "program/stages/Settings.h"
#include "program/stages/Stages.h"

namespace ksplit::program {
using namespace analysis;

namespace {

class ProgramBuilder {
public:
  ProgramBuilder(Facts &Analysis, const SameArguments &Same,
                 const plan::Plan &Plan, plan::Blame Key)
      : Analysis(Analysis), Plan(Plan), Key(Key),
        Aliases(Analysis, Same, mayCheckAtLaunch(Plan)) {
    if (Plan.leavesOutArms())
      Arms = findArms(Analysis, Aliases, Plan.IsSelectedOnDevice);
  }

  llvm::Expected<Program> build() {
    if (llvm::Error Misfit = checkSelection())
      return Misfit;
    Program Result{.Limits = Plan.Limits,
                   .LeastThreads = Plan.LeastThreads,
                   .SmallThreads = Plan.mostSmallThreads()};
    // The earlier variants have declined the launch.
    HostExpr Declined = HostExpr::truth(true);
    for (const plan::Variant &Planned : Plan.Variants) {
      Path = "variants/" + std::to_string(Result.Variants.size());
      auto Built = buildOne(Planned, Declined);
      if (!Built)
        return Built.takeError();
      if (!Planned.dependsOnSize())
        Declined = HostExpr::allOf({Declined, !Built->Holds});
      Result.Variants.push_back(std::move(*Built));
    }
    Result.Steps =
        arrangeSteps(Analysis, Plan, Result.Variants, Result.TripCounts);
    return Result;
  }

private:
  /// With nothing to fall back on, no check may fail at launch.
  static bool mayCheckAtLaunch(const plan::Plan &Plan) {
    return !Plan.Limits.HasNoFallback &&
           llvm::all_of(Plan.Variants, [](const plan::Variant &Planned) {
             return Planned.Settings.Moved.empty();
           });
  }

  llvm::Error misfit(const llvm::Twine &Part, const char *Why) const {
    return plan::blame(Key, Part, fail(Problem::Plan, Why));
  }

  llvm::Error checkSelection() const {
    if (Plan.Limits.HasNoFallback &&
        (Plan.Variants.size() != 1 || Plan.assumesArguments() ||
         Plan.Variants[0].dependsOnSize() || Plan.LeastThreads))
      return misfit(
          "limits",
          "a plan that never runs the original takes one "
          "variant, with no 'assume', 'without' or limit on its threads");
    if (!Plan.IsSelectedOnDevice)
      return llvm::Error::success();
    for (auto [Index, Planned] : llvm::enumerate(Plan.Variants))
      if (!Planned.Cuts.empty() || !Planned.Settings.Moved.empty() ||
          Planned.Settings.BatchBlocks || Planned.dependsOnSize() ||
          Planned.hasTeam() || !Planned.Assumes.Constants.empty())
        return misfit(
            "variants/" + llvm::Twine(Index),
            "a variant that the device selects takes no 'assume', 'cuts', "
            "'scratch', 'batch', 'team' or limit on its threads");
    // The original could not be kept from running.
    if (Plan.Variants.size() < 2 ||
        !Plan.Variants.back().Assumes.LeftOut.empty())
      return misfit("variants", "where the device selects, the whole kernel "
                                "must follow the other variants");
    return llvm::Error::success();
  }

  llvm::Expected<Variant> buildOne(const plan::Variant &Planned,
                                   const HostExpr &Declined) {
    auto Lacking = armsAt(Arms, Planned.Assumes.LeftOut);
    if (!Lacking)
      return plan::blame(Key, Path + "/without", Lacking.takeError());
    auto Constants = specialize(Analysis, Planned.Assumes.Constants);
    if (!Constants)
      return plan::blame(Key, Path + "/assume", Constants.takeError());
    HostExpr Holds = HostExpr::allOf(
        {HostExpr::allOf(Constants->Tests), noneRuns(*Lacking)});
    std::string Part;
    auto Built = buildStages(Analysis, Aliases, Planned, statementsOf(*Lacking),
                             &Part, Constants->Concealed);
    if (!Built)
      return plan::blame(Key, Path + "/" + Part, Built.takeError());
    Built->Constants = std::move(Constants->Tests);
    Built->Holds = simplify(Holds, Declined);
    if (Plan.IsSelectedOnDevice)
      Built->Guard = simplify(HostExpr::allOf({Declined, Holds}));
    for (const Arm *Left : *Lacking) {
      Built->LeftOut.push_back(Left->Statements);
      for (const UniformLoad &Load : Left->Met.Loads)
        staysTheSame(Analysis, Aliases, Load, &Built->Checks);
    }
    if (llvm::Error Misfit =
            applySettings(Analysis, Planned, Plan.Limits, *Built, &Part))
      return plan::blame(Key, Path + "/" + Part, std::move(Misfit));
    if (Planned.hasTeam() &&
        llvm::none_of(Built->Stages, [](const Stage &Part) {
          return Part.Team.Lanes != 0 && Part.Regrouping == plan::NoRegrouping;
        }))
      return misfit(Path + "/team", "it has no stage that a team can run");
    for (Stage &Taken : Built->Stages)
      if (llvm::Error Refusal =
              mappingOf(Taken.Mapping)
                  .adapt(Analysis, Aliases, Planned, *Built, Taken))
        return plan::blame(Key, Path, std::move(Refusal));
    return Built;
  }

  Facts &Analysis;
  const plan::Plan &Plan;
  plan::Blame Key;
  Overlap Aliases;
  std::vector<Arm> Arms;
  /// Of the variant that is being built.
  std::string Path;
};

} // namespace

std::vector<const Stage *> Program::stages() const {
  std::vector<const Stage *> All;
  for (const Variant &Variant : Variants)
    llvm::append_range(All, llvm::make_pointer_range(Variant.Stages));
  return All;
}

bool Program::leavesOutArms() const {
  return llvm::any_of(Variants, [](const Variant &Variant) {
    return !Variant.LeftOut.empty();
  });
}

bool Program::hasConstants() const {
  return llvm::any_of(Variants, [](const Variant &Variant) {
    return !Variant.Constants.empty();
  });
}

bool Program::hasTeam() const {
  return llvm::any_of(stages(),
                      [](const Stage *Part) { return Part->Team.Lanes != 0; });
}

CallSet Program::expandedCalls() const {
  CallSet All;
  for (const Variant &Variant : Variants)
    All.insert(Variant.Expanded.begin(), Variant.Expanded.end());
  return All;
}

std::set<Location> Program::rolledLoops() const {
  std::set<Location> All;
  for (const Variant &Variant : Variants)
    All.insert(Variant.Rolled.begin(), Variant.Rolled.end());
  return All;
}

SmallEdits Program::edits() const {
  SmallEdits All;
  for (const Variant &Variant : Variants)
    All.add(Variant.Edited);
  return All;
}

llvm::Expected<Program> buildProgram(Facts &Analysis, const SameArguments &Same,
                                     const plan::Plan &Plan, plan::Blame Key) {
  auto Built = ProgramBuilder(Analysis, Same, Plan, Key).build();
  if (Built && Built->stages().size() > MostStages)
    return plan::blame(Key, "variants", failAsTooLong(Analysis.kernel()));
  return Built;
}

} // namespace ksplit::program
