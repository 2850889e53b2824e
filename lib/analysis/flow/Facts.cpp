#include "analysis/flow/Facts.h"
#include "analysis/flow/Folding.h"
#include "analysis/flow/Hazards.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/Branches.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

/// The header of a loop this short costs nothing once it is unrolled.
constexpr double LongestUnrolled = 32;

static PlaceSet placesOf(const Variable &Declared) {
  PlaceSet Places;
  for (PlaceId Id = Declared.FirstPlace; Id < Declared.EndPlace; ++Id)
    Places.set(Id);
  return Places;
}

/// Works out the effects of one expression, in the order in which it runs.
class Facts::Evaluator {
public:
  Effects Result;
  CallId Watched = None;
  Effects BeforeWatched;

  Evaluator(Facts &Analysis, const CallSet &Expanded)
      : Analysis(Analysis), Kernel(Analysis.kernel()), Expanded(Expanded) {}

  /// Returns all the places that the value is worked out from.
  PlaceSet visit(const Expression &Code) {
    PlaceSet Inputs = visitOperation(Code);
    Result.Does |= Code.Does & ~(MakesPointer | KeepsBits);
    return Inputs;
  }

private:
  PlaceSet visitOperation(const Expression &Code) {
    Result.Cost.add(
        {Code.Work.Instructions, Code.Work.Doubles, Code.Work.Stall});
    // A barrier holds a warp up for a part of what a load does.
    constexpr double BarrierShare = 0.25;
    Result.Cost.DependentLoads += Code.Does & Barrier ? BarrierShare : 0;
    PlaceSet Inputs;
    switch (Code.Op) {
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return visitAccess(Code);
    case Operation::Declare:
      write(placesOf(Kernel.Variables[Code.Id]), true);
      return Inputs;
    case Operation::Call:
      if (Code.Id == Watched)
        BeforeWatched = Result;
      return Expanded.contains(Code.Id) ? Inputs : visitCall(Code.Id);
    default:
      break;
    }
    for (auto [Index, Operand] : llvm::enumerate(Code.Operands)) {
      bool IsArm = Code.Op == Operation::Choice && Index > 0;
      llvm::SaveAndRestore Enter(Conditional, Conditional || IsArm);
      PlaceSet Killed = IsArm ? Result.Kills : PlaceSet();
      Inputs |= visit(Operand);
      if (IsArm)
        Result.Kills = std::move(Killed);
    }
    if (Code.Op == Operation::Intrinsic)
      Result.HiddenDoes |= Code.Does;
    if (Code.Does & Approximate)
      approximate(Inputs);
    return Inputs;
  }

  void read(const PlaceSet &Places) {
    PlaceSet Exposed;
    Exposed.intersectWithComplement(Places, Result.Kills);
    Result.Reads |= Exposed;
  }

  void write(const PlaceSet &Places, bool Overwrites) {
    Result.Writes |= Places;
    if (Overwrites)
      Result.Kills |= Places;
    for (PlaceId Id : Places)
      if (auto Entry = Result.Constants.find(Id);
          Entry != Result.Constants.end()) {
        if (Overwrites && !Conditional)
          Result.Constants.erase(Entry);
        else
          Entry->second.clear();
      }
  }

  void approximate(const PlaceSet &Inputs) {
    Result.ApproximateReads |= Inputs;
    if (Inputs.intersects(Result.Writes))
      Result.ApproximateReads |= Result.Reads;
  }

  PlaceSet visitCall(CallId Id) {
    const Effects &Inner = Analysis.effectsOf(Id);
    Result.Calls.push_back(Id);
    read(Inner.Reads);
    approximate(Inner.ApproximateReads);
    write(Inner.Writes, false);
    write(Inner.Kills, true);
    Result.Constants.insert(Inner.Constants.begin(), Inner.Constants.end());
    llvm::append_range(Result.Accesses, Inner.Accesses);
    Result.Does |= Inner.Does;
    Result.HiddenDoes |= Inner.HiddenDoes;
    Result.Cost.add(Inner.Cost);
    Result.InnerRegisters =
        std::max(Result.InnerRegisters, Inner.InnerRegisters);
    return Inner.Reads;
  }

  PlaceSet visitAccess(const Expression &Code) {
    PlaceSet Inputs;
    auto VisitValues = [&] {
      for (const Expression &Operand : llvm::drop_begin(Code.Operands))
        Inputs |= visit(Operand);
    };
    // An assignment starts from the right, and a function from the left.
    bool IsFunction = (Code.Does & Atomic) != 0;
    if (!IsFunction)
      VisitValues();
    Work BeforeAddress = Result.Cost;
    size_t EarlierCalls = Result.Calls.size();
    PlaceSet AddressReads = visit(Code.Operands[0]);
    Inputs |= AddressReads;
    const Access *Memory = Analysis.accessAt(Code, AddressReads);
    // A struct that a call returns is loaded from where the call leaves it.
    constexpr double LongestIndexing = 32;
    bool HasLongCall =
        Result.Calls.size() > EarlierCalls &&
        Result.Cost.Instructions > BeforeAddress.Instructions + LongestIndexing;
    // The compiler shares most index arithmetic between neighbours.
    if ((!Memory || !Memory->IsIndirect) && !HasLongCall &&
        BeforeAddress.Stall == Result.Cost.Stall)
      Result.Cost.Instructions =
          std::min(Result.Cost.Instructions,
                   BeforeAddress.Instructions + (Memory ? 1 : 0));
    if (IsFunction)
      VisitValues();

    const PointsTo &Pointers = Analysis.pointers();
    const Value &Address = Pointers.addressOf(Code);
    PlaceSet Touched;
    PlaceSet Covered;
    for (const Target &At : Address.Targets)
      for (PlaceId Id : Pointers.placesAt(At, Code.Size)) {
        Touched.set(Id);
        if (Pointers.covers(Address, Code.Size, Id))
          Covered.set(Id);
      }
    if (auto First = Analysis.Refilled.find(&Code);
        First != Analysis.Refilled.end())
      Covered.set(First->second);
    if (Code.Op != Operation::Store) {
      read(Touched);
      Inputs |= Touched;
    }
    if (Code.Op != Operation::Load) {
      write(Touched, false);
      write(Covered, Code.Op == Operation::Store);
      const Expression &Stored = Code.Operands[1];
      if (Code.Op == Operation::Store && Stored.Op == Operation::Constant)
        for (PlaceId Id : Touched) {
          // Through a cast, an integer may be stored as the bits of a float.
          const Place &Slot = Kernel.Places[Id];
          bool IsItsValue = Slot.IsArithmetic && Pointers.exactPlace(Code) &&
                            Slot.IsInteger == Stored.Value.has_value();
          Result.Constants[Id] = !Conditional && IsItsValue ? Stored.Text : "";
        }
    }

    if (Memory)
      Result.Accesses.emplace_back(Memory, 1);
    return Inputs;
  }

  Facts &Analysis;
  const model::Kernel &Kernel;
  const CallSet &Expanded;
  bool Conditional = false;
};

Facts::Facts(std::shared_ptr<const model::Kernel> Model)
    : Kernel(std::move(Model)), Pointers(*Kernel), Values(*Kernel, Pointers),
      Refilled(findRefills(*Kernel, Pointers)) {
  RuledOut = findRuledOut(*this);
  Whole = summarize(*Kernel, flowOf(Kernel->Body));
}

const Access *Facts::accessAt(const Expression &Source,
                              const PlaceSet &AddressReads) {
  if (auto Cached = Accesses.find(&Source); Cached != Accesses.end())
    return &Cached->second;
  const Value &Address = Pointers.addressOf(Source);
  Access Memory;
  for (const Target &At : Address.Targets) {
    const Variable *Object = Pointers.variableOf(At.Object);
    if ((Pointers.isPrivate(At.Object) && !Pointers.hasEscaped(At.Object)) ||
        (Object && Object->Kind == Storage::Constant))
      continue;
    Memory.Objects.push_back(At.Object);
    Memory.IsShared |= Object && Object->Kind == Storage::Shared;
  }
  if (Memory.Objects.empty())
    return nullptr;
  Memory.Reads = Source.Op != Operation::Store;
  Memory.Writes = Source.Op != Operation::Load;
  Memory.IsIndirect = (Address.Origins & FromMemory) != 0;
  Memory.Source = &Source;
  Memory.AddressReads = AddressReads;
  Memory.Identity = Accesses.size();
  if (Source.Size != 0)
    Memory.Address = Values.valueOf(Source.Operands[0]);
  if (Memory.Address)
    Memory.Identity =
        Identities.try_emplace({*Memory.Address, Source.Size}, Memory.Identity)
            .first->second;
  return &(Accesses[&Source] = std::move(Memory));
}

std::shared_ptr<const Effects> Facts::sharedEffectsOf(const Statement &Code) {
  if (auto Cached = OfCode.lookup(&Code))
    return Cached;
  CallSet NoCalls;
  Evaluator Run(*this, NoCalls);
  Run.visit(Code.Code);
  Effects &Result = Run.Result;
  assert(Result.Writes.contains(Result.Kills) && "what is killed is written");
  // Loads in a callee were counted there, with the callee's own variables.
  for (auto [Memory, Times] : Result.Accesses)
    if (Result.Calls.empty() && Memory->Reads && Memory->IsIndirect &&
        !Memory->IsShared)
      Result.Cost.DependentLoads +=
          Memory->AddressReads.intersects(Result.Writes) ? Times : 0.3 * Times;
  return OfCode[&Code] = std::make_shared<Effects>(std::move(Result));
}

const Effects &Facts::effectsOf(const Statement &Code) {
  return *sharedEffectsOf(Code);
}

Effects Facts::effectsBefore(const Statement &Code, CallId Call,
                             const CallSet &Expanded) {
  Evaluator Run(*this, Expanded);
  Run.Watched = Call;
  Run.visit(Code.Code);
  return std::move(Run.BeforeWatched);
}

const Effects &Facts::effectsOf(CallId Id) {
  if (auto Cached = OfCalls.find(Id); Cached != OfCalls.end())
    return Cached->second;
  const Call &Site = Kernel->Calls[Id];
  Node Body = flowOf(Site.Body);
  Effects Summary = summarize(*Kernel, Body);
  // The arguments are the caller's text.
  forEachRun(Body, 1, [&](const Node &Code, double) {
    if (!Code.Source->IsParameter && !Site.IsConditional)
      Summary.HiddenDoes |= Code.Own->Does;
  });
  PlaceSet Ended;
  for (VariableId Local = Site.FirstLocal; Local < Site.EndLocal; ++Local)
    Ended |= placesOf(Kernel->Variables[Local]);
  for (PlaceSet *Places : {&Summary.Reads, &Summary.Writes, &Summary.Kills,
                           &Summary.ApproximateReads})
    Places->intersectWithComplement(Ended);
  std::erase_if(Summary.Constants,
                [&](const auto &Entry) { return Ended.test(Entry.first); });
  if (Site.Result != None) {
    Summary.Writes |= placesOf(Kernel->Variables[Site.Result]);
    Summary.Kills |= placesOf(Kernel->Variables[Site.Result]);
  }
  if (Site.SummaryOf != None) {
    assert(Site.SummaryOf < Id && Site.Obstacle &&
           "a summary follows its copy, and holds no cut");
    const Effects &Copy = effectsOf(Site.SummaryOf);
    Summary.Cost = Copy.Cost;
    Summary.InnerRegisters = Copy.InnerRegisters;
  }
  return OfCalls[Id] = std::move(Summary);
}

std::vector<CallId> Facts::calleesOf(const Effects &Code) {
  std::vector<CallId> Callees;
  for (CallId Id : Code.Calls) {
    if (const Call &Site = Kernel->Calls[Id]; !Site.IsConditional) {
      Callees.push_back(Site.SummaryOf == None ? Id : Site.SummaryOf);
      continue;
    }
    forEachRun(flowOf(Kernel->Calls[Id].Body), 1,
               [&](const Node &Part, double) {
                 llvm::append_range(Callees, calleesOf(*Part.Own));
               });
  }
  return Callees;
}

double Facts::iterationsOf(const Statement &Loop) {
  assert(Loop.Kind == Shape::Loop);
  std::optional<Polynomial> Span =
      Loop.Span ? Values.valueOf(*Loop.Span) : std::nullopt;
  std::optional<int64_t> Length = Span ? Span->asConstant() : std::nullopt;
  if (Length)
    return std::max(1.0, static_cast<double>(*Length) /
                             static_cast<double>(Loop.Stride));
  const Expression &Test = Loop.Children[1].Code;
  bool RunsOnce = !Test.Operands.empty() && Test.Operands.back().Value == 0;
  return RunsOnce ? 1 : 0;
}

const std::optional<Diagnostic> &Facts::hazard() {
  if (!std::exchange(KnowsHazard, true))
    Hazard = findHazard(*this);
  return Hazard;
}

const PlaceSet &Facts::exposedConstantsOf(const Statement &Merge) {
  auto [Entry, IsNew] = Exposed.try_emplace(Merge.Id);
  if (IsNew)
    Entry->second = findExposedConstants(*this, Merge);
  return Entry->second;
}

bool Facts::endsByConstants(const Statement &Loop) {
  auto [Entry, IsNew] = EndsByConstants.try_emplace(Loop.Id);
  if (IsNew)
    Entry->second = findsConstantEnd(*this, Loop);
  return Entry->second;
}

bool Facts::mayFoldConstants() {
  if (!MayFoldConstants)
    MayFoldConstants = findsFoldedCall(*this);
  return *MayFoldConstants;
}

Node declarationOf(const model::Kernel &Kernel,
                   llvm::ArrayRef<VariableId> Variables) {
  Effects Starts;
  for (VariableId Id : Variables)
    Starts.Kills |= placesOf(Kernel.Variables[Id]);
  Node Declaration{Shape::Code, Role::Declaration};
  Declaration.Own = std::make_shared<Effects>(std::move(Starts));
  Declaration.Declares = Variables;
  return Declaration;
}

void Facts::appendFlow(const Statement &Source, const CallSet &Expanded,
                       std::vector<Node> &Out) {
  assert((Source.Kind != Shape::If || Source.Children.size() == 3) &&
         (Source.Kind != Shape::Switch || Source.Children.size() == 2) &&
         (Source.Kind != Shape::Loop || Source.Children.size() == 4) &&
         "the children are not those that model::Shape lists");
  Node Flow{Source.Kind, Role::Original, 0, &Source, Source.Id, Source.Target};
  Flow.Declares = Source.Declares;
  Flow.Mentions = Source.Mentions;
  Flow.IsScope = Source.IsScope;
  Flow.IsRuledOut = RuledOut.contains(Source.Id);
  if (Source.Kind == Shape::Code) {
    Flow.Own = sharedEffectsOf(Source);
    llvm::copy_if(Flow.Own->Calls, std::back_inserter(Flow.Expanded),
                  [&](CallId Id) { return Expanded.contains(Id); });
  }
  for (CallId Id : Flow.Expanded) {
    const Call &Moved = Kernel->Calls[Id];
    if (Moved.Result != None) {
      Out.push_back(declarationOf(*Kernel, Moved.Result));
      auto Starts = std::make_shared<Effects>(*Out.back().Own);
      Starts->Writes = Starts->Kills;
      Out.back().Own = Starts;
      Flow.Mentions.push_back(Moved.Result);
    }
    Out.push_back(flowOf(Moved.Body, Expanded));
    Out.back().Part = Role::Expansion;
    Out.back().Tag = Id;
  }
  if (!Flow.Expanded.empty()) {
    Evaluator Run(*this, Expanded);
    Run.visit(Source.Code);
    Flow.Own = std::make_shared<Effects>(std::move(Run.Result));
    Flow.IsRearranged = true;
  }

  if (Source.Kind == Shape::Loop)
    Flow.Iterations = iterationsOf(Source);
  for (const Statement &Child : Source.Children) {
    std::vector<Node> Parts;
    appendFlow(Child, Expanded, Parts);
    Flow.Children.push_back(std::move(Parts.back()));
    Parts.pop_back();
    // What a condition calls runs before its statement.
    std::vector<Node> &Before =
        Source.Kind == Shape::Block ? Flow.Children : Out;
    Before.insert(Before.end() - (Source.Kind == Shape::Block ? 1 : 0),
                  std::make_move_iterator(Parts.begin()),
                  std::make_move_iterator(Parts.end()));
  }
  if (Flow.Iterations > 0 && Flow.Iterations <= LongestUnrolled)
    for (unsigned Header : {0, 1, 3}) {
      auto Folded = std::make_shared<Effects>(*Flow.Children[Header].Own);
      Folded->Cost.Instructions = Folded->Cost.Doubles;
      Flow.Children[Header].Own = std::move(Folded);
    }
  Flow.IsRearranged |= llvm::any_of(
      Flow.Children, [](const Node &Child) { return Child.IsRearranged; });
  Out.push_back(std::move(Flow));
}

Node Facts::flowOf(const Statement &Source, const CallSet &Expanded) {
  std::vector<Node> Parts;
  appendFlow(Source, Expanded, Parts);
  return std::move(Parts.back());
}

} // namespace ksplit::analysis
