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
  forEachNode(Loop, [&](const Node &Each) {
    if (Each.Kind == Shape::If &&
        llvm::any_of(exitsOf(Each), [&](const Node *Jump) {
          return !Jump->continues() && llvm::is_contained(Exits, Jump);
        }))
      Tests.insert(Each.Children[0].Source);
  });
  return Tests;
}

class Interpreter {
public:
  PlaceSet AllExposed;
  /// An approximate call gets an exposed constant, or any constant.
  bool IsFolded = false;
  bool FoldsAny = false;

  Interpreter(Facts &Known, const Statement &Watched)
      : Known(Known), Watched(Watched),
        Changing(summarize(Known.kernel(), Known.flowOf(Watched)).Writes) {}

  /// Of the watched loop, after a run.
  bool endsByConstants() {
    State Head = Heads[Watched.Id];
    auto Iterate = [&] {
      Heads.clear();
      Left.clear();
      Continued.clear();
      Counters.clear();
      Now = Head;
      runIteration(Watched);
    };
    IsInWatchedLoop = true;
    for (PlaceSet Before; Iterate(), Varying != Before;)
      Before = Varying;
    // A flag that is set to a constant does not count the iterations.
    Head.Exposed &= Counters;
    WaysOut = testsThatEnd(Known.flowOf(Watched));
    Iterate();
    return IsCounted;
  }

  void run(const Statement &Next) {
    if (WaysOut.contains(&Next))
      IsCounted |= counts(Next.Code);
    if (Next.Kind == Shape::Code) {
      evaluate(Next.Code);
    } else if (Next.Kind == Shape::Jump) {
      (Next.Continues ? Continued : Left)[Next.Target].join(
          std::exchange(Now, {}));
    } else if (Next.Kind == Shape::Label) {
      Now.join(AtSelector);
      if (Switch == &Watched)
        expose(Now);
    } else if (Next.Kind == Shape::If) {
      run(Next.Children[0]);
      either([&] { run(Next.Children[1]); }, [&] { run(Next.Children[2]); });
    } else if (Next.Kind == Shape::Switch) {
      run(Next.Children[0]);
      llvm::SaveAndRestore Keep(AtSelector, Now);
      llvm::SaveAndRestore Enter(Switch, &Next);
      run(Next.Children[1]);
      Now.join(AtSelector);
    } else if (Next.Kind == Shape::Loop) {
      runLoop(Next);
    } else {
      for (const Statement &Child : Next.Children)
        run(Child);
    }
    if (auto Jumped = Left.extract(Next.Id))
      Now.join(Jumped.mapped());
    if (&Next == &Watched)
      expose(Now);
  }

private:
  /// True if the test, or a part of its && and ||, is an exposed constant.
  bool counts(const Expression &Test) {
    if (Test.Op == Operation::Choice || (Test.IsOperator && Test.Text == "!") ||
        (Test.Op == Operation::Sequence && Test.Operands.size() == 1))
      return llvm::any_of(Test.Operands,
                          [&](const Expression &Each) { return counts(Each); });
    llvm::SaveAndRestore Keep(Now);
    return evaluate(Test) == Knowledge::Exposed;
  }

  void expose(State &At) {
    PlaceSet Merged = At.Constant & Changing;
    At.Exposed |= Merged;
    AllExposed |= Merged;
  }

  void either(llvm::function_ref<void()> First,
              llvm::function_ref<void()> Second) {
    State Other = Now;
    First();
    std::swap(Now, Other);
    Second();
    Now.join(Other);
  }

  void runIteration(const Statement &Loop) {
    run(Loop.Children[1]);
    run(Loop.Children[2]);
    Now.join(Continued[Loop.Id]);
    run(Loop.Children[3]);
  }

  void runLoop(const Statement &Loop) {
    run(Loop.Children[0]);
    // Kept from earlier visits, so that nested loops settle at once.
    State &Head = Heads[Loop.Id];
    Head.join(Now);
    do {
      if (&Loop == &Watched)
        expose(Head);
      Now = Head;
      runIteration(Loop);
    } while (Head.join(Now));
    // A loop of constant length runs, and so overwrites, at least once.
    if (Known.iterationsOf(Loop) == 0)
      Now = Head;
  }

  static Knowledge combine(Knowledge Left, Knowledge Right) {
    return std::min(Left, Right) == Knowledge::Nothing ? Knowledge::Nothing
                                                       : std::max(Left, Right);
  }

  Knowledge read(const Expression &Load, Knowledge Address) const {
    const PointsTo &Pointers = Known.pointers();
    Knowledge Most = Knowledge::Nothing;
    for (const Target &At : Pointers.addressOf(Load).Targets) {
      const Variable *Named = Pointers.variableOf(At.Object);
      if (Named && Named->Kind == Storage::Constant && Named->IsConst)
        Most = std::max(Most, Address);
      for (PlaceId Id : Pointers.placesAt(At, Load.Size))
        if (Now.Constant.test(Id) && !Varying.test(Id))
          Most = std::max(Most, combine(Address, Now.Exposed.test(Id)
                                                     ? Knowledge::Exposed
                                                     : Knowledge::Constant));
    }
    return Most;
  }

  Knowledge write(const Expression &Store) {
    const PointsTo &Pointers = Known.pointers();
    Knowledge Stored = evaluateAll(llvm::ArrayRef(Store.Operands).drop_front());
    Knowledge Address = evaluate(Store.Operands[0]);
    if (Store.Op == Operation::Update)
      Stored = combine(Stored, read(Store, Address));
    const Value &Written = Pointers.addressOf(Store);
    for (const Target &At : Written.Targets)
      for (PlaceId Id : Pointers.placesAt(At, Store.Size)) {
        if (Pointers.covers(Written, Store.Size, Id))
          forget(Id);
        if (Stored != Knowledge::Nothing)
          Now.Constant.set(Id);
        if (Stored == Knowledge::Exposed)
          Now.Exposed.set(Id);
        if (IsInWatchedLoop && Stored != Knowledge::Constant)
          (Stored == Knowledge::Exposed ? Counters : Varying).set(Id);
      }
    return Stored;
  }

  void forget(PlaceId Id) {
    Now.Constant.reset(Id);
    Now.Exposed.reset(Id);
  }

  Knowledge evaluateAll(llvm::ArrayRef<Expression> Operands) {
    Knowledge All = Knowledge::Constant;
    for (const Expression &Each : Operands)
      All = combine(All, evaluate(Each));
    return All;
  }

  /// For a value that may come from any one of \p Operands alone.
  Knowledge evaluateBest(llvm::ArrayRef<Expression> Operands) {
    Knowledge Best = Knowledge::Nothing;
    for (const Expression &Operand : Operands)
      Best = std::max(Best, evaluate(Operand));
    return Best;
  }

  Knowledge evaluate(const Expression &Next) {
    Knowledge Result = Knowledge::Constant;
    switch (Next.Op) {
    case Operation::Builtin:
      return Knowledge::Nothing;
    case Operation::Load:
      return read(Next, evaluate(Next.Operands[0]));
    case Operation::Store:
    case Operation::Update:
      return write(Next);
    case Operation::Declare: {
      const Variable &Named = Known.kernel().Variables[Next.Id];
      for (PlaceId Id = Named.FirstPlace; Id < Named.EndPlace; ++Id)
        forget(Id);
      return Result;
    }
    case Operation::Call:
      run(Known.kernel().Calls[Next.Id].Body);
      return Result;
    case Operation::Sequence:
      for (const Expression &Each : Next.Operands)
        Result = evaluate(Each);
      return Result;
    case Operation::Choice: {
      Knowledge Test = evaluate(Next.Operands[0]);
      either([&] { Result = evaluate(Next.Operands[1]); },
             [&] { Result = std::max(Result, evaluate(Next.Operands[2])); });
      return Test == Knowledge::Nothing ? Result : combine(Test, Result);
    }
    default:
      Result = Next.Does & Summarized ? evaluateBest(Next.Operands)
                                      : evaluateAll(Next.Operands);
    }
    IsFolded |= (Next.Does & Approximate) != 0 && Result == Knowledge::Exposed;
    FoldsAny |= (Next.Does & Approximate) != 0 && Result != Knowledge::Nothing;
    if (Next.Does & Summarized)
      return std::max(Result, Knowledge::Constant);
    return (Next.Does & (Observable | ReadsThreadIndex | ReadsBlockIndex)) != 0
               ? Knowledge::Nothing
               : Result;
  }

  Facts &Known;
  const Statement &Watched;
  PlaceSet Changing;

  State Now;
  State AtSelector;
  const Statement *Switch = nullptr;
  std::map<StatementId, State> Heads;
  std::map<StatementId, State> Left;
  std::map<StatementId, State> Continued;

  bool IsInWatchedLoop = false;
  /// What that loop gives an unknown value, and what it works out from the
  /// constants of its last iteration.
  PlaceSet Varying;
  PlaceSet Counters;
  std::set<const Statement *> WaysOut;
  bool IsCounted = false;
};

} // namespace

PlaceSet findExposedConstants(Facts &Known, const Statement &Merge) {
  if ((Known.effects().Does & Approximate) == 0)
    return {};
  Interpreter Search(Known, Merge);
  Search.run(Known.kernel().Body);
  return Search.IsFolded ? Search.AllExposed : PlaceSet();
}

bool endsByConstants(Facts &Known, const Statement &Loop) {
  Interpreter Search(Known, Loop);
  Search.run(Known.kernel().Body);
  return Search.endsByConstants();
}

bool mayFoldConstants(Facts &Known) {
  Interpreter Search(Known, Known.kernel().Body);
  Search.run(Known.kernel().Body);
  return Search.FoldsAny;
}

} // namespace ksplit::analysis
