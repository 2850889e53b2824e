#include "program/teams/Forming.h"
#include "analysis/loops/Residence.h"
#include "program/cuts/Placement.h"
#include "program/cuts/Safety.h"
#include "program/frame/History.h"
#include "program/stages/Resumption.h"
#include "program/teams/CommonArrays.h"
#include "program/teams/Fission.h"
#include "program/teams/Lockstep.h"
#include "program/teams/Overlapping.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;
using Sort = TeamStep::Sort;

/// Null if its threads can be teams.
static const char *whyNoTeams(const Facts &Analysis, const Stage &Target) {
  const Effects &Does = Target.Does;
  if (needsNeighbours(Target, Collective))
    return "the kernel uses barriers, warp intrinsics or shared memory";
  // Two lanes could then read different values.
  if (Does.Does & (Fence | Volatile | Uncached))
    return "the kernel has a fence, or a volatile or uncached access";
  if (Does.Does & (Observable & ~(Atomic | Output)))
    return "the kernel uses the heap, a clock or the place where it runs";
  if (Does.HiddenDoes & (ReadsThreadIndex | ReadsBlockIndex))
    return "a callee reads the thread's or the block's index";
  const PointsTo &Pointers = Analysis.pointers();
  if (llvm::any_of(Pointers.escaped(),
                   [&](ObjectId Id) { return Pointers.isPrivate(Id); }))
    return "the address of a local is stored in memory";
  return nullptr;
}

namespace {

class Former {
public:
  std::optional<Diagnostic> Refusal;

  Former(const TracedStage &Stage, const program::Stage &Target,
         const std::map<const Node *, Sharing> &Shared, Team &Built)
      : Stage(Stage), Kernel(Stage.Analysis.kernel()), Target(Target),
        Shared(Shared), Maker(Kernel, Built) {}

  /// \p Outer with its children as a team runs them.
  Node rebuild(const Node &Outer) {
    Node Built = withoutChildren(Outer);
    Built.IsRearranged = true;
    llvm::SaveAndRestore Enter(
        Runs,
        Runs * (Outer.Kind == Shape::Loop ? Outer.likelyIterations() : 1));
    for (const Node &Child : Outer.Children)
      if (Outer.Kind == Shape::Block)
        replicate(Child, Child, Built);
      else
        Built.Children.push_back(needsChange(Child) ? rebuild(Child) : Child);
    return Built;
  }

private:
  bool hasEffect(const Node &Part) const {
    return Stage.hasEffect(Part) ||
           llvm::any_of(Part.Children,
                        [&](const Node &Child) { return hasEffect(Child); });
  }

  bool declaresArray(const Node &Part) const {
    return llvm::any_of(Part.Declares, [&](VariableId Id) {
      return Target.Team.Arrays.contains(Id);
    });
  }

  /// True for what cannot simply be given to the first lane.
  bool needsAllLanes(const Node &Part) const {
    return Shared.contains(&Part) || declaresArray(Part) ||
           LeftOut.contains(&Part) ||
           llvm::any_of(Part.Children, [&](const Node &Child) {
             return needsAllLanes(Child);
           });
  }

  bool needsChange(const Node &Part) const {
    return hasEffect(Part) || needsAllLanes(Part);
  }

  bool hasParts(const Node &Part) const {
    return Part.Kind != Shape::Code && !isSolid(Part) &&
           llvm::none_of(Part.Children, [&](const Node &Child) {
             return Part.Kind != Shape::Block && hasEffect(Child) &&
                    (Child.Kind == Shape::Code || isSolid(Child));
           });
  }

  void refuse(const Node &Part, const llvm::Twine &Why, const char *Remedy) {
    if (!Refusal)
      Refusal = {Part.Source ? Part.Source->Where : Target.From, Problem::Team,
                 Why.str(), Remedy};
  }

  /// The places that the other lanes need once \p Part has run.
  std::set<PlaceId> yieldOf(const Node &Part) const {
    std::set<PlaceId> Places;
    for (const auto &Result : resultsOf(Stage, Part))
      Places.insert(Result.first);
    // Any lane may hand these on, also where its iteration wrote nothing.
    const PlaceSet Written = writesOf(Part);
    for (const Sharing &Parts : llvm::make_second_range(Shared))
      for (const OwnCells &Cells : Parts.Owned)
        if (Cells.IsWritten && Written.test(Cells.Place))
          Places.insert(Cells.Place);
    std::erase_if(Places, [&](PlaceId Id) {
      return Kernel.Places[Id].IsPadding || Stage.Common.test(Id);
    });
    return Places;
  }

  /// Whether a lane may load what \p Part stores.
  bool meetsLoads(const Node &Part) const {
    bool Meets = writesOf(Part).intersects(Stage.Common);
    forEachNode(Part, [&](const Node &Code) {
      if (!Code.Own)
        return;
      for (const Access *Store : llvm::make_first_range(Code.Own->Accesses))
        for (const Access *Load :
             llvm::make_first_range(Target.Does.Accesses)) {
          LaunchChecks Checks;
          Meets = Meets ||
                  (Store->Writes && !Load->Writes &&
                   !(Stage.Aliases.separate(*Store, *Load, false, &Checks) &&
                     Checks.empty()));
        }
    });
    return Meets;
  }

  bool canHandOn(const Node &Source, PlaceId Id) const {
    constexpr uint64_t MostBytes = 256;
    const Place &Slot = Kernel.Places[Id];
    return Slot.Size <= MostBytes && isPortable(Stage.Analysis, Id) &&
           (llvm::is_contained(declaredBy(Source), Slot.Owner) ||
            Stage.Tree.isVisible(Slot.Owner, Source));
  }

  /// One that may take more statements, as it hands nothing on.
  Node *openLeadOf(Node &Block) {
    if (Block.Children.empty() || Block.Children.back().Part != Role::OfMapping)
      return nullptr;
    Node &Last = Block.Children.back();
    const TeamStep &Step = Maker.team().Steps[Last.Tag];
    return Step.Kind == Sort::Lead && Step.Handovers.empty() &&
                   declaredBy(Last.Children.back()).empty()
               ? &Last
               : nullptr;
  }

  void lead(const Node &Source, const Node &Printed, Node &Block) {
    if (!exitsOf(Source).empty() || needsAllLanes(Source))
      return refuse(Source,
                    "only one lane may run this, as its header or its macro "
                    "has an effect, but all must follow its jumps and loops",
                    "give that effect a statement of its own");
    Node *Open = openLeadOf(Block);
    Node &Lead =
        Open ? *Open : Block.Children.emplace_back(Maker.step({Sort::Lead}));
    unsigned Tag = Lead.Tag;
    Maker.team().Steps[Tag].Synchronizes |= meetsLoads(Source);
    Lead.Children.push_back(Printed);
    std::vector<VariableId> Undeclared = declaredBy(Source);
    std::vector<Node> Following;
    for (PlaceId Id : yieldOf(Source)) {
      const Place &Slot = Kernel.Places[Id];
      if (!canHandOn(Source, Id))
        refuse(Source,
               "only one lane may run this, and it cannot hand '" +
                   Kernel.Variables[Slot.Owner].Name + "' to the others",
               "give its effect a statement of its own");
      unsigned Value = Maker.handoverOf(Id);
      Maker.team().Steps[Tag].Handovers.push_back(Value);
      Lead.Children.push_back(Maker.step(Sort::Save, Value, Id));
      bool IsFirstValue = Slot.Path == "" && !Slot.IsAggregate &&
                          std::erase(Undeclared, Slot.Owner) != 0;
      Following.push_back(Maker.step(
          IsFirstValue ? Sort::Initialize : Sort::Restore, Value, Id));
    }
    for (VariableId Id : declaredBy(Source))
      if (!isRedeclarable(Kernel.Variables[Id]))
        refuse(Source,
               "only one lane may run this, and the others cannot declare '" +
                   Kernel.Variables[Id].Name + "'",
               "give its effect a statement of its own");
    if (!Undeclared.empty())
      Block.Children.push_back(declarationOf(Kernel, Undeclared));
    llvm::append_range(Block.Children, Following);
  }

  Node divide(const Node &Loop, const Sharing &Parts) {
    if (hasEffect(Loop.Children[0]))
      refuse(Loop, "the start of its header has an effect",
             "give that a statement of its own");
    Node Built = withoutChildren(Loop);
    Built.IsRearranged = true;
    Built.Children = {Loop.Children[0], Loop.Children[1], newScope(),
                      Loop.Children[3]};
    double Starts = Runs;
    llvm::SaveAndRestore Enter(Runs, Runs * Loop.likelyIterations());
    Built.Children[2].Children.push_back(
        divideLoop(Kernel, Loop, Parts, Maker,
                   [&](const Node &Source, const Node &Printed, Node &Block) {
                     replicate(Source, Printed, Block);
                   }));
    if (!Parts.Listed.empty()) {
      llvm::SaveAndRestore Again(LeftOut, Parts.DoneAhead);
      Built.Children[2].Children.back().Children.push_back(
          rebuild(Loop.Children[2]));
    }
    SharedLoop &Added = Maker.team().Loops.back();
    Added.Runs = Starts;
    if (!Parts.Count)
      Added.Trips = tripCountOf(Stage.Analysis, *Loop.Source);
    return Built;
  }

  /// With no meeting between its rounds, they can have loads in common.
  void addShared(const Node &Loop, const Sharing &Parts, Node &Block) {
    auto Meet = [&] {
      if (Parts.IsParallel && Parts.StoresAhead)
        Block.Children.push_back(Maker.step({Sort::Meet, {}, 0, {}, true}));
    };
    Meet();
    Block.Children.push_back(divide(Loop, Parts));
    Meet();
  }

  void declareArrays(const Node &Declarer, Node &Block) {
    for (VariableId Id : Declarer.Declares) {
      bool Clears = Declarer.Part == Role::Original &&
                    Kernel.Variables[Id].Starts == Initial::Zero;
      Block.Children.push_back(
          Target.Team.Arrays.contains(Id)
              ? Maker.step({Sort::Array, {}, Id, {}, Clears})
              : declarationOf(Kernel, Id));
      Block.Children.back().Commented = Declarer.Source;
    }
  }

  void replicate(const Node &Source, const Node &Printed, Node &Block) {
    if (LeftOut.contains(&Source))
      return;
    if (auto Own = Shared.find(&Source); Own != Shared.end())
      addShared(Source, Own->second, Block);
    else if (declaresArray(Source))
      declareArrays(Source, Block);
    else if (!needsChange(Source))
      Block.Children.push_back(Printed);
    else if (hasParts(Source) &&
             (needsAllLanes(Source) || !exitsOf(Source).empty() ||
              !yieldOf(Source).empty()))
      Block.Children.push_back(rebuild(Source));
    else if (declaredBy(Source).empty() && !yieldOf(Source).empty())
      lead(Source, Printed,
           Block.Children.emplace_back(Maker.step({Sort::Scope})));
    else
      lead(Source, Printed, Block);
  }

  const TracedStage &Stage;
  const model::Kernel &Kernel;
  const program::Stage &Target;
  const std::map<const Node *, Sharing> &Shared;
  StepMaker Maker;
  double Runs = 1;
  /// Of an iteration that runs again.
  std::set<const Node *> LeftOut;
};

void dissolveAllGroups(Node &Part) {
  if (Part.isIndivisible())
    return;
  for (Node &Child : Part.Children)
    dissolveAllGroups(Child);
  if (Part.Kind == Shape::Block)
    dissolveGroups(Part);
}

/// Null unless an object in \p Part may be destroyed as its block ends, which
/// is after the lanes have handed on their values.
const Node *findLateDestruction(const Node &Part) {
  if (Part.isIndivisible())
    return *Part.Source->Indivisible != Bond::Macro && !declaredBy(Part).empty()
               ? &Part
               : nullptr;
  for (const Node &Child : Part.Children)
    if (const Node *Found = findLateDestruction(Child))
      return Found;
  return nullptr;
}

llvm::Error refuseLoop(const Location &Loop, Diagnostic Why) {
  Why.Message = "a team cannot share the loop on line " +
                std::to_string(Loop.Line) + ": " + Why.Message;
  return fail(Why);
}

} // namespace

llvm::Error formTeam(Facts &Analysis, const Overlap &Aliases,
                     const plan::Team &Planned, Stage &Target,
                     LaunchChecks &Checks) {
  for (StatementId Declaration : Planned.Arrays) {
    llvm::Expected<VariableId> Id = commonArrayOf(Analysis, Declaration);
    if (!Id)
      return Id.takeError();
    Target.Team.Arrays.insert(*Id);
  }
  dissolveAllGroups(Target.Body);
  std::vector<const Node *> Loops;
  forEachNode(Target.Body, [&](const Node &Part) {
    if (Part.Kind == Shape::Loop && Planned.Loops.contains(Part.Id))
      Loops.push_back(&Part);
  });
  if (Loops.size() != Planned.Loops.size())
    return fail(
        {Target.From, Problem::Team,
         "a team takes loops after the last cut, whose work has an effect",
         ""});
  const Location First = Loops.front()->Source->Where;
  if (const char *Why = whyNoTeams(Analysis, Target))
    return refuseLoop(First, {First, Problem::Team, Why, ""});
  if (const Node *Group = findLateDestruction(Target.Body))
    return refuseLoop(First, {Group->Source->Where, Problem::Team,
                              std::string("a variable is declared within ") +
                                  describe(*Group->Source->Indivisible),
                              "move that code into a function"});
  std::optional<CodeTrace> Whole = traceKernel(Analysis, Target.Body);
  if (!Whole)
    return refuseLoop(
        First, {First, Problem::Team, "the kernel is too long to analyse", ""});
  Nesting Tree(Analysis.kernel(), Target.Body);
  TracedStage Traced{Analysis, Aliases, Tree,
                     *Whole,   {},      Planned.ListBytes != 0};
  for (VariableId Id : Target.Team.Arrays)
    Traced.Common.set(Analysis.kernel().Variables[Id].FirstPlace);
  if (llvm::Error Misfit = checkCommonArrays(Traced, Target, Loops))
    return refuseLoop(First, toDiagnostic(std::move(Misfit)));
  std::map<const Node *, Sharing> Shared;
  for (const Node *Loop : Loops) {
    const Location &Where = Loop->Source->Where;
    std::vector<const Node *> Inner;
    llvm::copy_if(Loops, std::back_inserter(Inner), [&](const Node *Other) {
      return Other != Loop && Tree.holds(*Loop, *Other);
    });
    llvm::Expected<Sharing> Parts = share(Traced, *Loop, Inner, Checks);
    if (!Parts)
      return refuseLoop(Where, toDiagnostic(Parts.takeError()));

    Shared[Loop] = std::move(*Parts);
  }
  keepElementsInLanes(Traced, Planned.Lanes, Shared);
  Former Lanes(Traced, Target, Shared, Target.Team);
  Node Body = Lanes.rebuild(Target.Body);
  if (Lanes.Refusal)
    return refuseLoop(First, *Lanes.Refusal);
  unrollAroundRounds(Analysis.kernel(), Target.Team, Body);
  Target.Body = std::move(Body);
  Target.Team.IsInStep = Planned.Lanes < plan::MostLanes &&
                         areInStep(Analysis, Target.Team, Target.Body);
  return llvm::Error::success();
}

} // namespace ksplit::program
