#include "analysis/flow/Counting.h"
#include "llvm/ADT/APSInt.h"

namespace ksplit::analysis {
using namespace model;

namespace {
using Use = LoopDependence::Use;

/// How a value goes from one iteration to the next, if no other thread runs.
enum Trend : unsigned { Steady = 0, Rises = 1, Falls = 2, Erratic = 3 };

Trend operator|(Trend Left, Trend Right) {
  return static_cast<Trend>(static_cast<unsigned>(Left) | Right);
}

Trend opposite(Trend Direction) {
  return Direction == Rises ? Falls : Direction == Falls ? Rises : Direction;
}

/// Whether the sum is above zero in every launch, by the block's and the grid's
/// sizes alone.
bool isPositive(const Symbols &Values, const Polynomial &Sum) {
  auto IsSize = [&](AtomId Id) {
    const Atom &Factor = Values.atom(Id);
    return Factor.Kind == Atom::Sort::Wrapped
               ? isPositive(Values, Factor.Inner)
               : Factor.Kind == Atom::Sort::Builtin && Values.isUniform(Id);
  };
  return !Sum.Terms.empty() && llvm::all_of(Sum.Terms, [&](const auto &Term) {
    return Term.second > 0 && llvm::all_of(Term.first, IsSize);
  });
}

/// False if the type of \p Moving wraps around before it has passed \p Bound,
/// or with \p MayEqual before it has reached it.
bool canPass(const Expression &Moving, const Expression &Bound, Trend Toward,
             bool MayEqual) {
  const Expression *Narrowest = &Moving;
  for (const Expression *Part = &Moving; Part->Op == Operation::Convert;) {
    Part = &Part->Operands.front();
    if (Part->Bits != 0 && Part->Bits < Narrowest->Bits)
      Narrowest = Part;
  }
  unsigned Bits = Narrowest->Bits;
  if (Bits == 0 || !Bound.Value)
    return Bits == 0 || Bits >= 32;
  llvm::APSInt End = Toward == Rises
                         ? llvm::APSInt::getMaxValue(Bits, !Narrowest->Signed)
                         : llvm::APSInt::getMinValue(Bits, !Narrowest->Signed);
  int Order = llvm::APSInt::compareValues(End, llvm::APSInt::get(*Bound.Value));
  return Order == 0 ? MayEqual : (Order > 0) == (Toward == Rises);
}

class ExitProver {
public:
  ExitProver(Facts &Analysis, const LoopDependence &Dependence)
      : Analysis(Analysis), Dependence(Dependence) {}

  /// True if \p Test comes to be \p Outcome, sooner or later.
  bool becomes(const Expression &Test, bool Outcome) {
    if (const Expression *First = shortCutOf(Test, Outcome))
      return becomes(*First, Outcome);
    if (Test.Op == Operation::Sequence && !Test.Operands.empty())
      return becomes(Test.Operands.back(), Outcome);
    if (Test.Op == Operation::Convert)
      return becomes(Test.Operands[0], Outcome);
    if (Test.IsOperator && (Test.Text == "!" || Test.Text == "bool"))
      return becomes(Test.Operands[0], Outcome != (Test.Text == "!"));
    if (Test.Op == Operation::Choice)
      return Test.Text == (Outcome ? "||" : "&&") &&
             (becomes(Test.Operands[0], Outcome) ||
              becomes(Test.Operands[1], Outcome));
    if (Test.Op == Operation::Reduce && Test.Id != 0)
      return comparisonBecomes(Test, Outcome ? Test.Id : ~Test.Id);
    if (Test.Op == Operation::Load)
      if (auto Writers = Dependence.writersOf(Test);
          Writers.size() == 1 && Writers[0]->AlwaysRuns &&
          Writers[0]->Source->Op == Operation::Store &&
          Open.insert(Writers[0]).second) {
        bool Result = becomes(Writers[0]->Source->Operands[1], Outcome);
        Open.erase(Writers[0]);
        return Result;
      }
    // As in `while (count--)`.
    DrawsTicket = false;
    return !Outcome && trendOf(Test) == Falls && !DrawsTicket;
  }

private:
  /// The first operand of an && or || that the model shows as a call, if that
  /// alone can make it \p Outcome.
  const Expression *shortCutOf(const Expression &Test, bool Outcome) const {
    if (Test.Op != Operation::Sequence || Test.Operands.size() != 2 ||
        Test.Operands[0].Op != Operation::Call)
      return nullptr;
    const Call &Called = Analysis.kernel().Calls[Test.Operands[0].Id];
    if (!Called.IsConditional || Called.Callee != (Outcome ? "||" : "&&") ||
        Called.Body.Children[0].Kind != Shape::If)
      return nullptr;
    return &Called.Body.Children[0].Children[0].Code;
  }

  bool comparisonBecomes(const Expression &Test, unsigned Orderings) {
    DrawsTicket = false;
    Trend Gap = trendOf(Test.Operands[0]) | opposite(trendOf(Test.Operands[1]));
    if (Gap != Rises && Gap != Falls)
      return false;
    bool MovesLeft = trendOf(Test.Operands[0]) != Steady;
    if (!canPass(Test.Operands[!MovesLeft], Test.Operands[MovesLeft],
                 MovesLeft ? Gap : opposite(Gap), (Orderings & Equal) != 0))
      return false;
    // Another thread may draw the one ticket that is equal.
    if ((Orderings & (Less | Equal | Greater)) == Equal)
      return !DrawsTicket;
    return (Orderings & (Gap == Rises ? Greater : Less)) != 0;
  }

  bool isSteady(const Expression &Value) const {
    const Causes &Inputs = Dependence.of(Value);
    return !Dependence.evolves(Inputs) &&
           llvm::all_of(Dependence.readsIn(Inputs), [&](const Use *Read) {
             return Dependence.writersOf(*Read->Source).empty();
           });
  }

  /// Of a value to which \p Amount is added. One that the source does not show
  /// is taken for a stride, unless another thread sets it.
  Trend signOf(const Expression &Amount) const {
    std::optional<Polynomial> Sum = Analysis.valueOf(Amount);
    if (std::optional<int64_t> Value = Sum ? Sum->asConstant() : Amount.Value) {
      int64_t Number =
          Amount.Bits == 32 ? static_cast<int32_t>(*Value) : *Value;
      return Number > 0 ? Rises : Number < 0 ? Falls : Erratic;
    }
    if (Amount.Op == Operation::Constant)
      return Erratic;
    if (Amount.Op == Operation::Subtract && Amount.Operands[0].Value == 0)
      return opposite(signOf(Amount.Operands[1]));
    if (Amount.Op == Operation::Convert)
      return signOf(Amount.Operands[0]);
    return isSteady(Amount) && !hasPoll(Dependence.of(Amount), nullptr)
               ? Rises
               : Erratic;
  }

  bool hasPoll(const Causes &Inputs, const Expression *Except) const {
    return llvm::any_of(Dependence.readsIn(Inputs), [&](const Use *Read) {
      return Read->Source != Except && (Read->Source->Does & Polling) != 0;
    });
  }

  bool areApart(const Expression &Left, const Expression &Right) {
    std::optional<Polynomial> First = Analysis.valueOf(Left.Operands[0]);
    std::optional<Polynomial> Second = Analysis.valueOf(Right.Operands[0]);
    if (!First || !Second)
      return (Right.Does & Polling) == 0;
    return (*First - *Second).asConstant() != 0;
  }

  /// An atomic that adds zero only polls. So its amount must be known, or its
  /// result must choose the work, as an index does.
  bool drawsSomething(const Expression &Draw) {
    std::optional<Polynomial> Amount = Analysis.valueOf(Draw.Operands[1]);
    if (Amount &&
        (Amount->asConstant() || isPositive(Analysis.symbols(), *Amount)))
      return true;
    return llvm::any_of(Dependence.uses(), [&](const Use &Work) {
      return Work.IsMemory &&
             llvm::is_contained(
                 llvm::map_range(Dependence.readsIn(Work.Address),
                                 std::mem_fn(&Use::Source)),
                 &Draw);
    });
  }

  /// A ticket rises if the thread is sure to draw it, and never puts it back.
  Trend trendOfTicket(const Expression &Draw) {
    auto Kind = static_cast<AtomicKind>(Draw.Id);
    if ((Kind != AtomicKind::Adds && Kind != AtomicKind::Subtracts) ||
        !isSteady(Draw.Operands[0]) || !drawsSomething(Draw))
      return Erratic;
    auto StepOf = [&](const Expression &Update) {
      if (Update.Op != Operation::Update || Update.Id != Draw.Id)
        return Erratic;
      Trend Sign = signOf(Update.Operands[1]);
      return Kind == AtomicKind::Adds ? Sign : opposite(Sign);
    };
    Trend Overall = Steady;
    for (const Use *Write : Dependence.writersOf(Draw)) {
      if (Write->Source == &Draw && hasPoll(Write->Control, &Draw))
        return Erratic;
      if (Write->Source == &Draw || !areApart(Draw, *Write->Source))
        Overall = Overall | StepOf(*Write->Source);
    }
    DrawsTicket = true;
    return Overall;
  }

  /// What \p Write adds to its variable, if it is such a step.
  std::optional<Trend> stepOf(const Expression &Write) const {
    const Expression *Value = &Write.Operands[1];
    if (Write.Op == Operation::Update) {
      if (Write.Text == "+=" || Write.Text == "-=")
        return Write.Text == "+=" ? signOf(*Value) : opposite(signOf(*Value));
      bool IsFactor = Value->Value > (Write.Text.size() == 3 ? 0 : 1);
      return IsFactor && (Write.Text == "<<=" || Write.Text == "*=") ? Rises
             : IsFactor && (Write.Text == ">>=" || Write.Text == "/=")
                 ? Falls
                 : Erratic;
    }
    while (Value->Op == Operation::Convert)
      Value = &Value->Operands.front();
    std::optional<PlaceId> Place = Analysis.pointers().exactPlace(Write);
    if (!Place ||
        (Value->Op != Operation::Add && Value->Op != Operation::Subtract))
      return std::nullopt;
    const Expression *Old = &Value->Operands.front();
    while (Old->Op == Operation::Convert)
      Old = &Old->Operands.front();
    if (Old->Op != Operation::Load ||
        Analysis.pointers().exactPlace(*Old) != Place)
      return std::nullopt;
    Trend Sign = signOf(Value->Operands[1]);
    return Value->Op == Operation::Add ? Sign : opposite(Sign);
  }

  /// Of a variable, or of a cell that passes a ticket on to the block.
  Trend trendOfCell(const Expression &Read) {
    Trend Overall = Steady;
    bool Steps = false;
    bool AlwaysSteps = false;
    bool IsSet = false;
    for (const Use *Write : Dependence.writersOf(Read)) {
      if (std::optional<Trend> Step = stepOf(*Write->Source)) {
        Overall = Overall | *Step;
        Steps = true;
        AlwaysSteps |= Write->AlwaysRuns && !Write->IsMemory &&
                       Analysis.pointers().exactPlace(*Write->Source);
      } else if (Open.insert(Write).second) {
        IsSet = true;
        const Expression &Value = Write->Source->Operands[1];
        Overall = Overall | trendOf(Value);
        Open.erase(Write);
        if (llvm::any_of(
                Dependence.readsIn(Write->Control), [&](const Use *Poll) {
                  return (Poll->Source->Does & Polling) != 0 &&
                         !llvm::is_contained(
                             Dependence.readsIn(Dependence.of(Value)), Poll);
                }))
          return Erratic;
      }
    }
    return Steps && (IsSet || !AlwaysSteps) ? Erratic : Overall;
  }

  Trend trendOf(const Expression &Value) {
    if (Value.Op == Operation::Update && (Value.Does & Atomic) != 0)
      return trendOfTicket(Value);
    if (isSteady(Value))
      return Steady;
    const std::vector<Expression> &Operands = Value.Operands;
    switch (Value.Op) {
    case Operation::Load:
    case Operation::Update:
      return isSteady(Operands[0]) ? trendOfCell(Value) : Erratic;
    case Operation::Store:
    case Operation::Sequence:
    case Operation::Convert:
      return trendOf(Operands.back());
    case Operation::Add:
    case Operation::Offset:
      return trendOf(Operands[0]) | trendOf(Operands[1]);
    case Operation::Subtract:
      return trendOf(Operands[0]) | opposite(trendOf(Operands[1]));
    case Operation::Multiply:
      for (unsigned Side : {0, 1})
        if (signOf(Operands[Side]) == Rises)
          return trendOf(Operands[1 - Side]);
      return Erratic;
    case Operation::Choice:
      return isSteady(Operands[0]) ? trendOf(Operands[1]) | trendOf(Operands[2])
                                   : Erratic;
    case Operation::Intrinsic:
      // A shuffle hands one lane's ticket to the others.
      return Value.Text == "__shfl_sync" ? trendOf(Operands[1]) : Erratic;
    default:
      return Erratic;
    }
  }

  Facts &Analysis;
  const LoopDependence &Dependence;
  /// The stores whose values are being followed.
  std::set<const Use *> Open;
  bool DrawsTicket = false;
};

bool mayContinue(const Node &Part, const Node &Loop) {
  return llvm::any_of(exitsOf(Part), [&](const Node *Jump) {
    return Jump->Target == Loop.Id && Jump->continues();
  });
}

/// Looks for `if (test) break;` where every iteration passes.
bool hasCountedExit(ExitProver &Counts, const Node &Block, const Node &Loop) {
  if (Block.Source->IsUnstructured &&
      Block.Source->Indivisible != Bond::Destructor)
    return false;
  for (const Node &Part : Block.Children) {
    if (Part.Kind == Shape::Block && hasCountedExit(Counts, Part, Loop))
      return true;
    if (Part.Kind == Shape::If)
      for (unsigned Arm : {1, 2})
        if (alwaysJumps(Part.Children[Arm]) &&
            !mayContinue(Part.Children[Arm], Loop) &&
            Counts.becomes(Part.Children[0].Source->Code, Arm == 1))
          return true;
    if (mayContinue(Part, Loop))
      break;
  }
  return false;
}

} // namespace

bool countsToItsEnd(Facts &Analysis, const Node &Loop,
                    const LoopDependence &Dependence) {
  ExitProver Counts(Analysis, Dependence);
  return Counts.becomes(Loop.Children[1].Source->Code, false) ||
         hasCountedExit(Counts, Loop.Children[2], Loop);
}

} // namespace ksplit::analysis
