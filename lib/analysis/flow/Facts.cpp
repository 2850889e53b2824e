#include "analysis/flow/Facts.h"
#include "analysis/flow/Folding.h"
#include "analysis/flow/Slice.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

/// The header of a loop this short costs nothing once it is unrolled.
constexpr double LongestUnrolled = 32;

static PlaceSet placesOf(const Variable &Named) {
  PlaceSet Places;
  for (PlaceId Id = Named.FirstPlace; Id < Named.EndPlace; ++Id)
    Places.set(Id);
  return Places;
}

/// Works out the effects of one expression, in the order in which it runs.
class Facts::Evaluator {
public:
  Effects Result;
  CallId Watched = None;
  Effects BeforeWatched;

  Evaluator(Facts &Known, const CallSet &Expanded)
      : Known(Known), Kernel(Known.kernel()), Expanded(Expanded) {}

  /// Returns all the places that the value is worked out from.
  PlaceSet visit(const Expression &Next) {
    PlaceSet Inputs = visitOperation(Next);
    Result.Does |= Next.Does & ~(MakesPointer | KeepsBits);
    return Inputs;
  }

private:
  PlaceSet visitOperation(const Expression &Next) {
    Result.Cost.add(
        {Next.Work.Instructions, Next.Work.Doubles, Next.Work.Stall});
    // A barrier holds a warp up for a part of what a load does.
    constexpr double BarrierShare = 0.25;
    Result.Cost.DependentLoads += Next.Does & Barrier ? BarrierShare : 0;
    PlaceSet Inputs;
    switch (Next.Op) {
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return visitAccess(Next);
    case Operation::Declare:
      write(placesOf(Kernel.Variables[Next.Id]), true);
      return Inputs;
    case Operation::Call:
      if (Next.Id == Watched)
        BeforeWatched = Result;
      return Expanded.contains(Next.Id) ? Inputs : visitCall(Next.Id);
    default:
      break;
    }
    for (auto [Index, Operand] : llvm::enumerate(Next.Operands)) {
      bool IsArm = Next.Op == Operation::Choice && Index > 0;
      llvm::SaveAndRestore Enter(Conditional, Conditional || IsArm);
      PlaceSet Killed = IsArm ? Result.Kills : PlaceSet();
      Inputs |= visit(Operand);
      if (IsArm)
        Result.Kills = std::move(Killed);
    }
    if (Next.Op == Operation::Intrinsic)
      Result.HiddenDoes |= Next.Does;
    if (Next.Does & Approximate)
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
      if (auto Found = Result.Constants.find(Id);
          Found != Result.Constants.end()) {
        if (Overwrites && !Conditional)
          Result.Constants.erase(Found);
        else
          Found->second.clear();
      }
  }

  void approximate(const PlaceSet &Inputs) {
    Result.ApproximateReads |= Inputs;
    if (Inputs.intersects(Result.Writes))
      Result.ApproximateReads |= Result.Reads;
  }

  PlaceSet visitCall(CallId Id) {
    const Effects &Inner = Known.effectsOf(Id);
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

  PlaceSet visitAccess(const Expression &Next) {
    PlaceSet Inputs;
    auto VisitValues = [&] {
      for (const Expression &Operand : llvm::drop_begin(Next.Operands))
        Inputs |= visit(Operand);
    };
    // An assignment starts from the right, and a function from the left.
    bool IsFunction = (Next.Does & Atomic) != 0;
    if (!IsFunction)
      VisitValues();
    Work BeforeAddress = Result.Cost;
    PlaceSet AddressReads = visit(Next.Operands[0]);
    Inputs |= AddressReads;
    const Access *Memory = Known.accessAt(Next, AddressReads);
    // The compiler shares most index arithmetic between neighbours.
    if ((!Memory || !Memory->IsIndirect) &&
        BeforeAddress.Stall == Result.Cost.Stall)
      Result.Cost.Instructions =
          std::min(Result.Cost.Instructions,
                   BeforeAddress.Instructions + (Memory ? 1 : 0));
    if (IsFunction)
      VisitValues();

    const PointsTo &Pointers = Known.pointers();
    const Value &Address = Pointers.addressOf(Next);
    PlaceSet Touched;
    PlaceSet Covered;
    for (const Target &At : Address.Targets)
      for (PlaceId Id : Pointers.placesAt(At, Next.Size)) {
        Touched.set(Id);
        if (Pointers.covers(Address, Next.Size, Id))
          Covered.set(Id);
      }
    if (Next.Op != Operation::Store) {
      read(Touched);
      Inputs |= Touched;
    }
    if (Next.Op != Operation::Load) {
      write(Touched, false);
      write(Covered, Next.Op == Operation::Store);
      const Expression &Stored = Next.Operands[1];
      if (Next.Op == Operation::Store && Stored.Op == Operation::Constant)
        for (PlaceId Id : Touched) {
          // Through a cast, an integer may be stored as the bits of a float.
          const Place &Held = Kernel.Places[Id];
          bool IsItsValue = Held.IsArithmetic && Pointers.exactPlace(Next) &&
                            Held.IsInteger == Stored.Value.has_value();
          Result.Constants[Id] = !Conditional && IsItsValue ? Stored.Text : "";
        }
    }

    if (Memory)
      Result.Accesses.emplace_back(Memory, 1);
    return Inputs;
  }

  Facts &Known;
  const model::Kernel &Kernel;
  const CallSet &Expanded;
  bool Conditional = false;
};

Facts::Facts(std::shared_ptr<const model::Kernel> Given)
    : Kernel(std::move(Given)), Pointers(*Kernel), Values(*Kernel, Pointers) {
  Whole = summarize(*Kernel, flowOf(Kernel->Body));
}

const Access *Facts::accessAt(const Expression &Source,
                              const PlaceSet &AddressReads) {
  if (auto Found = Accesses.find(&Source); Found != Accesses.end())
    return &Found->second;
  const Value &Address = Pointers.addressOf(Source);
  Access Made;
  for (const Target &At : Address.Targets) {
    const Variable *Named = Pointers.variableOf(At.Object);
    if ((Pointers.isPrivate(At.Object) && !Pointers.hasEscaped(At.Object)) ||
        (Named && Named->Kind == Storage::Constant))
      continue;
    Made.Objects.push_back(At.Object);
    Made.IsShared |= Named && Named->Kind == Storage::Shared;
  }
  if (Made.Objects.empty())
    return nullptr;
  Made.Reads = Source.Op != Operation::Store;
  Made.Writes = Source.Op != Operation::Load;
  Made.IsIndirect = (Address.Origins & FromMemory) != 0;
  Made.Source = &Source;
  Made.AddressReads = AddressReads;
  Made.Identity = Accesses.size();
  if (Source.Size != 0)
    Made.Address = Values.valueOf(Source.Operands[0]);
  if (Made.Address)
    Made.Identity =
        Identities.try_emplace({*Made.Address, Source.Size}, Made.Identity)
            .first->second;
  return &(Accesses[&Source] = std::move(Made));
}

std::shared_ptr<const Effects> Facts::sharedEffectsOf(const Statement &Code) {
  if (auto Found = OfCode.lookup(&Code))
    return Found;
  CallSet NoCalls;
  Evaluator Run(*this, NoCalls);
  Run.visit(Code.Code);
  Effects &Result = Run.Result;
  assert(Result.Writes.contains(Result.Kills) && "what is killed is written");
  // Loads in a callee were counted there, with the callee's own variables.
  for (auto [Each, Times] : Result.Accesses)
    if (Result.Calls.empty() && Each->Reads && Each->IsIndirect &&
        !Each->IsShared)
      Result.Cost.DependentLoads +=
          Each->AddressReads.intersects(Result.Writes) ? Times : 0.3 * Times;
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
  if (auto Found = OfCalls.find(Id); Found != OfCalls.end())
    return Found->second;
  const Call &Made = Kernel->Calls[Id];
  Node Body = flowOf(Made.Body);
  Effects All = summarize(*Kernel, Body);
  // The arguments are the caller's text.
  forEachRun(Body, 1, [&](const Node &Code, double) {
    if (!Code.Source->IsParameter && !Made.IsConditional)
      All.HiddenDoes |= Code.Own->Does;
  });
  PlaceSet Ended;
  for (VariableId Local = Made.FirstLocal; Local < Made.EndLocal; ++Local)
    Ended |= placesOf(Kernel->Variables[Local]);
  for (PlaceSet *Each :
       {&All.Reads, &All.Writes, &All.Kills, &All.ApproximateReads})
    Each->intersectWithComplement(Ended);
  std::erase_if(All.Constants,
                [&](const auto &Each) { return Ended.test(Each.first); });
  if (Made.Result != None) {
    All.Writes |= placesOf(Kernel->Variables[Made.Result]);
    All.Kills |= placesOf(Kernel->Variables[Made.Result]);
  }
  if (Made.SummaryOf != None) {
    assert(Made.SummaryOf < Id && Made.Obstacle &&
           "a summary follows its copy, and holds no cut");
    const Effects &Copy = effectsOf(Made.SummaryOf);
    All.Cost = Copy.Cost;
    All.InnerRegisters = Copy.InnerRegisters;
  }
  return OfCalls[Id] = std::move(All);
}

std::vector<CallId> Facts::calleesOf(const Effects &Code) {
  std::vector<CallId> Found;
  for (CallId Id : Code.Calls) {
    if (const Call &Site = Kernel->Calls[Id]; !Site.IsConditional) {
      Found.push_back(Site.SummaryOf == None ? Id : Site.SummaryOf);
      continue;
    }
    forEachRun(flowOf(Kernel->Calls[Id].Body), 1,
               [&](const Node &Part, double) {
                 llvm::append_range(Found, calleesOf(*Part.Own));
               });
  }
  return Found;
}

double Facts::iterationsOf(const Statement &Loop) {
  assert(Loop.Kind == Shape::Loop);
  std::optional<Polynomial> Span =
      Loop.Span ? Values.valueOf(*Loop.Span) : std::nullopt;
  std::optional<int64_t> Known = Span ? Span->asConstant() : std::nullopt;
  if (Known)
    return std::max(1.0, static_cast<double>(*Known) /
                             static_cast<double>(Loop.Stride));
  const Expression &Test = Loop.Children[1].Code;
  bool RunsOnce = !Test.Operands.empty() && Test.Operands.back().Value == 0;
  return RunsOnce ? 1 : 0;
}

const PlaceSet &Facts::exposedConstantsOf(const Statement &Merge) {
  auto [Entry, IsNew] = Exposed.try_emplace(Merge.Id);
  if (IsNew)
    Entry->second = findExposedConstants(*this, Merge);
  return Entry->second;
}

Node declarationOf(const model::Kernel &Kernel,
                   llvm::ArrayRef<VariableId> Variables) {
  Effects Starts;
  for (VariableId Id : Variables)
    Starts.Kills |= placesOf(Kernel.Variables[Id]);
  Node Made{Shape::Code, Role::Declaration};
  Made.Own = std::make_shared<Effects>(std::move(Starts));
  Made.Declares = Variables;
  return Made;
}

void Facts::appendFlow(const Statement &Source, const CallSet &Expanded,
                       std::vector<Node> &Out) {
  assert((Source.Kind != Shape::If || Source.Children.size() == 3) &&
         (Source.Kind != Shape::Switch || Source.Children.size() == 2) &&
         (Source.Kind != Shape::Loop || Source.Children.size() == 4) &&
         "the children are not those that model::Shape lists");
  Node Made{Source.Kind, Role::Original, 0, &Source, Source.Id, Source.Target};
  Made.Declares = Source.Declares;
  Made.Mentions = Source.Mentions;
  Made.IsScope = Source.IsScope;
  if (Source.Kind == Shape::Code) {
    Made.Own = sharedEffectsOf(Source);
    llvm::copy_if(Made.Own->Calls, std::back_inserter(Made.Expanded),
                  [&](CallId Id) { return Expanded.contains(Id); });
  }
  for (CallId Id : Made.Expanded) {
    const Call &Moved = Kernel->Calls[Id];
    if (Moved.Result != None) {
      Out.push_back(declarationOf(*Kernel, Moved.Result));
      auto Starts = std::make_shared<Effects>(*Out.back().Own);
      Starts->Writes = Starts->Kills;
      Out.back().Own = Starts;
      Made.Mentions.push_back(Moved.Result);
    }
    Out.push_back(flowOf(Moved.Body, Expanded));
    Out.back().Part = Role::Expansion;
    Out.back().Tag = Id;
  }
  if (!Made.Expanded.empty()) {
    Evaluator Run(*this, Expanded);
    Run.visit(Source.Code);
    Made.Own = std::make_shared<Effects>(std::move(Run.Result));
    Made.IsRearranged = true;
  }

  if (Source.Kind == Shape::Loop)
    Made.Iterations = iterationsOf(Source);
  for (const Statement &Child : Source.Children) {
    std::vector<Node> Parts;
    appendFlow(Child, Expanded, Parts);
    Made.Children.push_back(std::move(Parts.back()));
    Parts.pop_back();
    // What a condition calls runs before its statement.
    std::vector<Node> &Before =
        Source.Kind == Shape::Block ? Made.Children : Out;
    Before.insert(Before.end() - (Source.Kind == Shape::Block ? 1 : 0),
                  std::make_move_iterator(Parts.begin()),
                  std::make_move_iterator(Parts.end()));
  }
  if (Made.Iterations > 0 && Made.Iterations <= LongestUnrolled)
    for (unsigned Header : {0, 1, 3}) {
      auto Folded = std::make_shared<Effects>(*Made.Children[Header].Own);
      Folded->Cost.Instructions = Folded->Cost.Doubles;
      Made.Children[Header].Own = std::move(Folded);
    }
  Made.IsRearranged |= llvm::any_of(
      Made.Children, [](const Node &Child) { return Child.IsRearranged; });
  Out.push_back(std::move(Made));
}

Node Facts::flowOf(const Statement &Source, const CallSet &Expanded) {
  std::vector<Node> Parts;
  appendFlow(Source, Expanded, Parts);
  return std::move(Parts.back());
}

} // namespace ksplit::analysis
