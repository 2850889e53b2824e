#include "analysis/flow/Folding.h"
#include "analysis/flow/Slice.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// What the compiler may know of a value, on the path where it knows most. An
/// exposed constant has come through the watched statement.
enum class Knowledge { Nothing, Constant, Exposed };

struct State {
  /// The second is a subset of the first.
  PlaceSet Constant;
  PlaceSet Exposed;

  bool join(const State &Other) {
    bool Grew = Constant |= Other.Constant;
    return (Exposed |= Other.Exposed) || Grew;
  }
};

/// The loop's own, and those of the branches that leave it.
std::set<const Statement *> testsThatEnd(const Node &Loop) {
  std::set<const Statement *> Tests = {Loop.Children[1].Source};
  std::vector<const Node *> Exits = exitsOf(Loop.Children[2]);
  forEachNode(Loop, [&](const Node &Part) {
    if (Part.Kind == Shape::If &&
        llvm::any_of(exitsOf(Part), [&](const Node *Jump) {
          return !Jump->continues() && llvm::is_contained(Exits, Jump);
        }))
      Tests.insert(Part.Children[0].Source);
  });
  return Tests;
}

class Interpreter {
public:
  PlaceSet AllExposed;
  /// An approximate call gets an exposed constant, or any constant.
  bool IsFolded = false;
  bool FoldsAny = false;
  /// The first statement that made it IsFolded.
  std::optional<Location> FoldedAt;
  Concealments Concealable;
  /// Their constant elements count as exposed.
  std::set<VariableId> Arrays;

  Interpreter(Facts &Analysis, const Statement &Watched)
      : Analysis(Analysis), Watched(Watched),
        Changing(
            summarize(Analysis.kernel(), Analysis.flowOf(Watched)).Writes) {}

  /// For a watched kernel. Any branch may then fold and any loop unroll, so a
  /// constant is also exposed in a place that has several definitions.
  void assume(const std::map<PlaceId, int64_t> &Arguments,
              llvm::function_ref<bool(const Statement &)> HasIteration,
              const Concealments &Barriers) {
    Concealed = Barriers;
    for (auto [Id, Value] : Arguments) {
      Current.Constant.set(Id);
      MayAbsorb |= Value >= -1 && Value <= 1;
    }
    Current.Exposed = Current.Constant;
    Runs = HasIteration;
  }

  /// Of the watched loop, after a run.
  bool endsByConstants() {
    State Head = Heads[Watched.Id];
    auto Iterate = [&] {
      Heads.clear();
      Left.clear();
      Continued.clear();
      Counters.clear();
      Current = Head;
      runIteration(Watched);
    };
    IsInWatchedLoop = true;
    for (PlaceSet Before; Iterate(), Varying != Before;)
      Before = Varying;
    // A flag that is set to a constant does not count the iterations.
    Head.Exposed &= Counters;
    WaysOut = testsThatEnd(Analysis.flowOf(Watched));
    Iterate();
    return IsCounted;
  }

  void run(const Statement &Part) {
    if (WaysOut.contains(&Part))
      IsCounted |= counts(Part.Code);
    if (Part.Kind == Shape::Code) {
      evaluate(Part.Code);
      if (IsFolded && !FoldedAt)
        FoldedAt = Part.Where;
    } else if (Part.Kind == Shape::Jump) {
      (Part.Continues ? Continued : Left)[Part.Target].join(
          std::exchange(Current, {}));
    } else if (Part.Kind == Shape::Label) {
      Current.join(AtSelector);
      if (Switch == &Watched)
        expose(Current);
    } else if (Part.Kind == Shape::If) {
      bool Stays = Runs && isUnknown(Part.Children[0].Code) &&
                   exitsOf(Analysis.flowOf(Part)).empty();
      run(Part.Children[0]);
      either([&] { run(Part.Children[1]); }, [&] { run(Part.Children[2]); },
             Stays);
    } else if (Part.Kind == Shape::Switch) {
      run(Part.Children[0]);
      llvm::SaveAndRestore Keep(AtSelector, Current);
      llvm::SaveAndRestore Enter(Switch, &Part);
      run(Part.Children[1]);
      Current.join(AtSelector);
    } else if (Part.Kind == Shape::Loop && Runs) {
      runAssumedLoop(Part);
    } else if (Part.Kind == Shape::Loop) {
      run(Part.Children[0]);
      runLoop(Part);
    } else {
      for (const Statement &Child : Part.Children)
        run(Child);
    }
    if (auto Jumped = Left.extract(Part.Id))
      Current.join(Jumped.mapped());
    if (&Part == &Watched)
      expose(Current);
  }

private:
  /// True if the test, or a part of its && and ||, is an exposed constant.
  bool counts(const Expression &Test) {
    if (Test.Op == Operation::Choice || (Test.IsOperator && Test.Text == "!") ||
        (Test.Op == Operation::Sequence && Test.Operands.size() == 1))
      return llvm::any_of(Test.Operands, [&](const Expression &Operand) {
        return counts(Operand);
      });
    llvm::SaveAndRestore Keep(Current);
    return evaluate(Test) == Knowledge::Exposed;
  }

  void expose(State &At) {
    PlaceSet Merged = At.Constant & Changing;
    At.Exposed |= Merged;
    AllExposed |= Merged;
  }

  void either(llvm::function_ref<void()> First,
              llvm::function_ref<void()> Second, bool StaysABranch = false) {
    State Other = Current;
    First();
    std::swap(Current, Other);
    Second();
    PlaceSet InBoth = Current.Constant & Other.Constant;
    Current.join(Other);
    if (StaysABranch) {
      Current.Constant = InBoth;
      Current.Exposed &= InBoth;
    }
  }

  void runIteration(const Statement &Loop) {
    run(Loop.Children[1]);
    run(Loop.Children[2]);
    Current.join(Continued[Loop.Id]);
    run(Loop.Children[3]);
  }

  void runAssumedLoop(const Statement &Loop) {
    run(Loop.Children[0]);
    const Expression &Test = Loop.Children[1].Code;
    bool IsUnknown = isUnknown(Test) && !Loop.TestsLast;
    bool WasUnknown = readsAssumed(Test);
    // What a loop of unknown length carries around, the compiler cannot know.
    PlaceSet Carried;
    if (IsUnknown)
      for (PlaceId Id :
           summarize(Analysis.kernel(), Analysis.flowOf(Loop)).Writes)
        if (!Analysis.kernel().Places[Id].IsAggregate)
          Carried.set(Id);
    auto ForgetCarried = [&] {
      for (PlaceId Id : Carried)
        forget(Id);
    };
    PlaceSet Earlier = std::exchange(Subscripted, {});
    ForgetCarried();
    runLoop(Loop);
    if (auto Jumped = Left.extract(Loop.Id))
      Current.join(Jumped.mapped());
    ForgetCarried();
    if (WasUnknown)
      for (PlaceId Id : Subscripted &Current.Constant) {
        const Place &Held = Analysis.kernel().Places[Id];
        const Variable &Owner = Analysis.kernel().Variables[Held.Owner];
        if (Held.IsPointer || Owner.Name.empty() || Owner.IsResult)
          continue;
        Concealable.insert({Loop.Id, Id});
        if (Concealed.contains({Loop.Id, Id}))
          forget(Id);
      }
    Subscripted |= Earlier;
  }

  /// True if no part of the test can be worked out beforehand.
  bool isUnknown(const Expression &Test) {
    if (Test.Op == Operation::Choice || (Test.IsOperator && Test.Text == "!") ||
        (Test.Op == Operation::Sequence && Test.Operands.size() == 1))
      return llvm::all_of(
          llvm::ArrayRef(Test.Operands).take_front(2),
          [&](const Expression &Operand) { return isUnknown(Operand); });
    llvm::SaveAndRestore Keep(Current);
    return evaluate(Test) == Knowledge::Nothing;
  }

  bool readsAssumed(const Expression &Value) const {
    return isAssumed(Value) ||
           (Value.Op != Operation::Load &&
            llvm::any_of(Value.Operands, [&](const Expression &Operand) {
              return readsAssumed(Operand);
            }));
  }

  void runLoop(const Statement &Loop) {
    // Kept from earlier visits, so that nested loops settle at once.
    State &Head = Heads[Loop.Id];
    Head.join(Current);
    do {
      if (&Loop == &Watched)
        expose(Head);
      Current = Head;
      runIteration(Loop);
    } while (Head.join(Current));
    // A loop of constant length runs, and so overwrites, at least once.
    if (Analysis.iterationsOf(Loop) == 0 && !(Runs && Runs(Loop)))
      Current = Head;
  }

  static Knowledge combine(Knowledge Left, Knowledge Right) {
    return std::min(Left, Right) == Knowledge::Nothing ? Knowledge::Nothing
                                                       : std::max(Left, Right);
  }

  Knowledge read(const Expression &Load, Knowledge Address) const {
    const PointsTo &Pointers = Analysis.pointers();
    Knowledge Most = Knowledge::Nothing;
    for (const Target &At : Pointers.addressOf(Load).Targets) {
      Knowledge Before = std::exchange(Most, Knowledge::Nothing);
      const Variable *Object = Pointers.variableOf(At.Object);
      if (Object && Object->Kind == Storage::Constant && Object->IsConst)
        Most = std::max(Most, Address);
      for (PlaceId Id : Pointers.placesAt(At, Load.Size))
        if (Current.Constant.test(Id) && !Varying.test(Id))
          Most = std::max(Most, combine(Address, Current.Exposed.test(Id)
                                                     ? Knowledge::Exposed
                                                     : Knowledge::Constant));
      if (Most == Knowledge::Constant && Arrays.contains(At.Object))
        Most = Knowledge::Exposed;
      Most = std::max(Most, Before);
    }
    return Most;
  }

  Knowledge write(const Expression &Store) {
    const PointsTo &Pointers = Analysis.pointers();
    Knowledge Stored = evaluateAll(llvm::ArrayRef(Store.Operands).drop_front());
    Knowledge Address = evaluate(Store.Operands[0]);
    if (Store.Op == Operation::Update)
      Stored = combine(Stored, read(Store, Address));
    const Value &Written = Pointers.addressOf(Store);
    for (const Target &At : Written.Targets)
      for (PlaceId Id : Pointers.placesAt(At, Store.Size)) {
        if (Pointers.covers(Written, Store.Size, Id))
          forget(Id);
        if (Runs && !At.Offset)
          Subscripted.set(Id);
        if (Stored != Knowledge::Nothing)
          Current.Constant.set(Id);
        if (Stored == Knowledge::Exposed ||
            (Runs && Stored == Knowledge::Constant &&
             Pointers.definitionOf(Id).Count > 1))
          Current.Exposed.set(Id);
        if (IsInWatchedLoop && Stored != Knowledge::Constant)
          (Stored == Knowledge::Exposed ? Counters : Varying).set(Id);
      }
    return Stored;
  }

  void forget(PlaceId Id) {
    Current.Constant.reset(Id);
    Current.Exposed.reset(Id);
  }

  Knowledge evaluateAll(llvm::ArrayRef<Expression> Operands) {
    Knowledge Combined = Knowledge::Constant;
    for (const Expression &Operand : Operands)
      Combined = combine(Combined, evaluate(Operand));
    return Combined;
  }

  /// For a value that may come from any one of \p Operands alone.
  Knowledge evaluateBest(llvm::ArrayRef<Expression> Operands) {
    Knowledge Best = Knowledge::Nothing;
    for (const Expression &Operand : Operands)
      Best = std::max(Best, evaluate(Operand));
    return Best;
  }

  /// One assumed operand may be enough: `i * 0` and `i % 1` are constants, and
  /// the compiler has other ways to work out `pow(x, 2)` or a fast `x / 3`.
  Knowledge evaluateOperands(const Expression &Code) {
    Knowledge Combined = Knowledge::Constant;
    bool IsAssumed = false;
    for (const Expression &Operand : Code.Operands) {
      Combined = combine(Combined, evaluate(Operand));
      IsAssumed |= Runs && isAssumed(Operand);
    }
    IsFolded |= IsAssumed && (Code.Does & Approximate) != 0;
    bool Absorbs = Code.Op == Operation::Multiply ||
                   (Code.IsOperator && (Code.Text == "%" || Code.Text == "&"));
    return IsAssumed && MayAbsorb && Absorbs ? Knowledge::Exposed : Combined;
  }

  /// True if it is worked out from assumed arguments and constants alone.
  bool isAssumed(const Expression &Value) const {
    bool ReadsOne = false;
    unsigned Parts = 0;
    return isFixed(Value, ReadsOne, Parts) && ReadsOne;
  }

  bool isFixed(const Expression &Value, bool &ReadsOne, unsigned &Parts) const {
    // This also ends a cycle of definitions.
    constexpr unsigned MostParts = 64;
    if (++Parts > MostParts || Value.Op == Operation::Builtin)
      return false;
    if (Value.Op != Operation::Load)
      return llvm::all_of(Value.Operands, [&](const Expression &Operand) {
        return isFixed(Operand, ReadsOne, Parts);
      });
    PlaceId Id = Analysis.pointers().exactPlace(Value).value_or(None);
    for (; Id != None && Current.Constant.test(Id) && ++Parts <= MostParts;
         Id = Analysis.pointers().definitionOf(Id).CopyOf) {
      const Definition &Defined = Analysis.pointers().definitionOf(Id);
      if (Defined.Count == 0)
        return ReadsOne = true;
      if (Defined.Count > 1)
        return false;
      if (Defined.Source)
        return isFixed(*Defined.Source, ReadsOne, Parts);
    }
    return false;
  }

  bool namesArrays(const Expression &Code) {
    if (Code.Op == Operation::Call)
      return namesArrays(Code.Id);
    return (Code.Op == Operation::Address && Arrays.contains(Code.Id)) ||
           llvm::any_of(Code.Operands, [&](const Expression &Operand) {
             return namesArrays(Operand);
           });
  }

  bool namesArrays(const Statement &Part) {
    return namesArrays(Part.Code) ||
           llvm::any_of(Part.Children, [&](const Statement &Child) {
             return namesArrays(Child);
           });
  }

  bool namesArrays(CallId Id) {
    if (auto Known = NamesArrays.find(Id); Known != NamesArrays.end())
      return Known->second;
    const Call &Site = Analysis.kernel().Calls[Id];
    bool Does = Site.SummaryOf == None ? namesArrays(Site.Body)
                                       : namesArrays(Site.SummaryOf);
    return NamesArrays[Id] = Does;
  }

  void runCall(const Call &Site) {
    llvm::SaveAndRestore Enter(HidesArrays, !Arrays.empty() &&
                                                Site.SummaryOf != None &&
                                                namesArrays(Site.SummaryOf));
    run(Site.Body);
  }

  Knowledge evaluate(const Expression &Code) {
    Knowledge Result = Knowledge::Constant;
    switch (Code.Op) {
    case Operation::Builtin:
      return Knowledge::Nothing;
    case Operation::Load:
      return read(Code, evaluate(Code.Operands[0]));
    case Operation::Store:
    case Operation::Update:
      return write(Code);
    case Operation::Declare: {
      const Variable &Declared = Analysis.kernel().Variables[Code.Id];
      for (PlaceId Id = Declared.FirstPlace; Id < Declared.EndPlace; ++Id)
        forget(Id);
      return Result;
    }
    case Operation::Call:
      runCall(Analysis.kernel().Calls[Code.Id]);
      return Result;
    case Operation::Sequence:
      for (const Expression &Operand : Code.Operands)
        Result = evaluate(Operand);
      return Result;
    case Operation::Choice: {
      Knowledge Test = evaluate(Code.Operands[0]);
      Knowledge Least = Result;
      either([&] { Result = evaluate(Code.Operands[1]); },
             [&] { Least = evaluate(Code.Operands[2]); });
      std::tie(Least, Result) =
          std::pair(std::min(Least, Result), std::max(Least, Result));
      if (Runs && Test == Knowledge::Nothing && Code.Text != "&&" &&
          Code.Text != "||" && Least == Knowledge::Nothing)
        return Least;
      return Test == Knowledge::Nothing ? Result : combine(Test, Result);
    }
    default:
      Result = Code.Does & Summarized ? evaluateBest(Code.Operands)
                                      : evaluateOperands(Code);
    }
    if ((Code.Does & Summarized) != 0 && HidesArrays)
      Result = Knowledge::Exposed;
    IsFolded |= (Code.Does & Approximate) != 0 && Result == Knowledge::Exposed;
    FoldsAny |= (Code.Does & Approximate) != 0 && Result != Knowledge::Nothing;
    if (Code.Does & Summarized)
      return std::max(Result, Knowledge::Constant);
    return (Code.Does & (Observable | ReadsThreadIndex | ReadsBlockIndex)) != 0
               ? Knowledge::Nothing
               : Result;
  }

  Facts &Analysis;
  const Statement &Watched;
  PlaceSet Changing;

  State Current;
  State AtSelector;
  const Statement *Switch = nullptr;
  std::map<StatementId, State> Heads;
  std::map<StatementId, State> Left;
  std::map<StatementId, State> Continued;

  /// Null unless arguments are assumed.
  llvm::function_ref<bool(const Statement &)> Runs;
  bool MayAbsorb = false;
  Concealments Concealed;
  /// The arrays that were written at an index that is no plain constant.
  PlaceSet Subscripted;

  bool IsInWatchedLoop = false;
  /// What that loop gives an unknown value, and what it works out from the
  /// constants of its last iteration.
  PlaceSet Varying;
  PlaceSet Counters;
  std::set<const Statement *> WaysOut;
  bool IsCounted = false;

  /// In the summary of a callee that has one of the Arrays.
  bool HidesArrays = false;
  std::map<CallId, bool> NamesArrays;
};

} // namespace

PlaceSet findExposedConstants(Facts &Analysis, const Statement &Merge) {
  if ((Analysis.effects().Does & Approximate) == 0)
    return {};
  Interpreter Search(Analysis, Merge);
  Search.run(Analysis.kernel().Body);
  return Search.IsFolded ? Search.AllExposed : PlaceSet();
}

bool endsByConstants(Facts &Analysis, const Statement &Loop) {
  Interpreter Search(Analysis, Loop);
  Search.run(Analysis.kernel().Body);
  return Search.endsByConstants();
}

AssumedFolding findFoldingBy(Facts &Analysis,
                             const std::map<PlaceId, int64_t> &Arguments,
                             llvm::function_ref<bool(const Statement &)> Runs) {
  AssumedFolding Result;
  if ((Analysis.effects().Does & Approximate) == 0)
    return Result;
  Concealments Possible;
  auto FoldedWith = [&](const Concealments &Concealed) {
    Interpreter Search(Analysis, Analysis.kernel().Body);
    Search.assume(Arguments, Runs, Concealed);
    Search.run(Analysis.kernel().Body);
    Possible = std::move(Search.Concealable);
    return Search.FoldedAt;
  };
  if (!FoldedWith({}))
    return Result;
  Concealments All = Result.Needed = Possible;
  Result.Folded = FoldedWith(All);
  if (Result.Folded)
    return Result;
  for (const auto &One : llvm::reverse(All)) {
    Result.Needed.erase(One);
    if (FoldedWith(Result.Needed))
      Result.Needed.insert(One);
  }
  return Result;
}

bool mayFoldConstants(Facts &Analysis) {
  Interpreter Search(Analysis, Analysis.kernel().Body);
  Search.run(Analysis.kernel().Body);
  return Search.FoldsAny;
}

bool mayFoldElements(Facts &Analysis, const std::set<VariableId> &Arrays) {
  if ((Analysis.effects().Does & Approximate) == 0 || Arrays.empty())
    return false;
  Interpreter Search(Analysis, Analysis.kernel().Body);
  Search.Arrays = Arrays;
  Search.run(Analysis.kernel().Body);
  return Search.IsFolded;
}

} // namespace ksplit::analysis
