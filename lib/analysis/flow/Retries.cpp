#include "analysis/flow/Retries.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// Values with the same number are equal.
using Term = unsigned;

/// One path through the loop. \p Choices gives the way at each fork, and gets
/// a false for each fork beyond its end.
class Path {
public:
  Path(Facts &Known, std::vector<bool> &Choices)
      : Known(Known), Choices(Choices) {}

  bool leaves(const Statement &Loop) {
    // One to learn the value, one to swap it, and one to see that.
    constexpr unsigned MostIterations = 3;
    for (unsigned Iteration = 0; Iteration <= MostIterations; ++Iteration) {
      if ((Iteration > 0 || !Loop.TestsLast) && !holds(Loop.Children[1].Code))
        return !IsLost;
      const Statement *Jump = run(Loop.Children[2]);
      if (IsLost)
        return false;
      if (Jump && (Jump->Target != Loop.Id || !Jump->Continues))
        return true;
      valueOf(Loop.Children[3].Code);
    }
    return false;
  }

private:
  using Key = std::tuple<Operation, unsigned, std::string, std::vector<Term>>;

  Term fresh() { return Terms++; }
  Term termOf(const Key &Form) {
    return Forms.try_emplace(Form, fresh()).first->second;
  }
  Term number(int64_t Value) {
    Term Result = termOf({Operation::Constant, 0, std::to_string(Value), {}});
    Truths[Result] = Value != 0;
    return Result;
  }
  template <class Cell> Term contentOf(std::map<Cell, Term> &Cells, Cell At) {
    return Cells.try_emplace(At, fresh()).first->second;
  }

  Term leaderOf(Term Member) const {
    while (Equals.contains(Member))
      Member = Equals.at(Member);
    return Member;
  }

  bool fork() {
    if (Forks == Choices.size())
      Choices.push_back(false);
    return Choices[Forks++];
  }
  bool isTrue(Term Test) {
    if (!Truths.contains(Test))
      Truths[Test] = fork();
    return Truths[Test];
  }
  bool holds(const Expression &Test) {
    // As in `for (;;)`.
    return (Test.Op == Operation::Sequence && Test.Operands.empty()) ||
           isTrue(valueOf(Test));
  }

  /// Returns the jump that leaves \p Next, if one does.
  const Statement *run(const Statement &Next) {
    const Statement *Jump = nullptr;
    if (Next.IsUnstructured || Next.Kind == Shape::Loop ||
        Next.Kind == Shape::Switch) {
      skip(Next);
    } else if (Next.Kind == Shape::Jump) {
      return &Next;
    } else if (Next.Kind == Shape::Code) {
      LastValue = valueOf(Next.Code);
    } else if (Next.Kind == Shape::If) {
      Jump = run(Next.Children[holds(Next.Children[0].Code) ? 1 : 2]);
    } else {
      for (const Statement &Child : Next.Children) {
        Jump = run(Child);
        if (Jump)
          break;
      }
    }
    return Jump && Jump->Target == Next.Id ? nullptr : Jump;
  }

  /// Forgets all that \p Part may write.
  void skip(const Statement &Part) {
    Node Flow = Known.flowOf(Part);
    IsLost |= !exitsOf(Flow).empty();
    forEachRun(Flow, 1, [&](const Node &Code, double) {
      for (PlaceId Id : Code.Own->Writes)
        Places.erase(Id);
      if (Code.Own->writesMemory())
        Memory.clear();
    });
  }

  Term access(const Expression &Next) {
    std::vector<Term> Operands = operandsOf(Next);
    const PointsTo &Pointers = Known.pointers();
    Term *Cell = nullptr;
    if (std::optional<PlaceId> Place = Pointers.exactPlace(Next)) {
      contentOf(Places, *Place);
      Cell = &Places[*Place];
    } else {
      bool IsPrivate = false;
      for (const Target &At : Pointers.addressOf(Next).Targets)
        for (PlaceId Id : Pointers.placesAt(At, Next.Size)) {
          IsPrivate = true;
          // Its address stays the same as long as the place does.
          Operands[0] = termOf(
              {Operation::Load, 0, "", {Operands[0], contentOf(Places, Id)}});
          if (Next.Op != Operation::Load)
            Places.erase(Id);
        }
      if (IsPrivate)
        return Next.Op == Operation::Load ? Operands[0] : fresh();
      contentOf(Memory, Operands[0]);
      Cell = &Memory[Operands[0]];
    }
    if (Next.Op == Operation::Load)
      return *Cell;
    if (Next.Op == Operation::Store)
      return *Cell = Operands[1];
    switch (static_cast<AtomicKind>(Next.Id)) {
    case AtomicKind::Exchanges:
      return std::exchange(*Cell, Operands[1]);
    case AtomicKind::ComparesAndSwaps:
      if (leaderOf(*Cell) != leaderOf(Operands[1])) {
        if (!fork())
          return *Cell;
        Equals.emplace(leaderOf(*Cell), leaderOf(Operands[1]));
      }
      *Cell = Operands[2];
      return Operands[1];
    default:
      *Cell = fresh();
      return fresh();
    }
  }

  std::vector<Term> operandsOf(const Expression &Next) {
    std::vector<Term> Operands;
    Operands.reserve(Next.Operands.size());
    for (const Expression &Each : Next.Operands)
      Operands.push_back(valueOf(Each));
    return Operands;
  }

  Term choose(const Expression &Next) {
    bool First = holds(Next.Operands[0]);
    if (Next.Text != "&&" && Next.Text != "||")
      return valueOf(Next.Operands[First ? 1 : 2]);
    return number(First == (Next.Text == "||") ? First
                                               : holds(Next.Operands[1]));
  }

  Term valueOf(const Expression &Next) {
    switch (Next.Op) {
    case Operation::Constant:
      if (Next.Value)
        return number(*Next.Value);
      return Next.Text.empty() ? fresh() : termOf({Next.Op, 1, Next.Text, {}});
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return access(Next);
    case Operation::Choice:
      return choose(Next);
    case Operation::Call:
      run(Known.kernel().Calls[Next.Id].Body);
      return LastValue;
    default:
      break;
    }
    std::vector<Term> Operands = operandsOf(Next);
    if (Next.Op == Operation::Sequence || Next.Op == Operation::Narrow ||
        (Next.Does & KeepsBits) != 0 ||
        (Next.Op == Operation::Convert && Next.Bits >= Next.Operands[0].Bits))
      return Operands.empty() ? fresh() : Operands.back();
    if (Next.IsOperator && (Next.Text == "!" || Next.Text == "bool"))
      return number(isTrue(Operands[0]) != (Next.Text == "!"));
    if (Next.Op == Operation::Reduce && Next.Id != 0 &&
        leaderOf(Operands[0]) == leaderOf(Operands[1]))
      return number((Next.Id & Equal) != 0);
    if ((Next.Does & Observable) != 0)
      return fresh();
    // The model does not name every operator, so each place is its own.
    bool IsNamed =
        Next.Op == Operation::Address || Next.Op == Operation::Builtin ||
        Next.Op == Operation::Offset || Next.Op == Operation::Multiply ||
        Next.Op == Operation::Add || Next.IsOperator;
    if (!IsNamed)
      Operands.push_back(contentOf(Sites, &Next));
    return termOf({Next.Op, Next.Id, Next.Text, std::move(Operands)});
  }

  Facts &Known;
  std::vector<bool> &Choices;
  size_t Forks = 0;
  Term Terms = 0;
  Term LastValue = 0;
  std::map<Key, Term> Forms;
  std::map<Term, bool> Truths;
  /// What the swaps that succeeded have shown.
  std::map<Term, Term> Equals;
  std::map<PlaceId, Term> Places;
  /// By address.
  std::map<Term, Term> Memory;
  std::map<const Expression *, Term> Sites;
  /// It met a jump that it cannot follow.
  bool IsLost = false;
};

} // namespace

bool endsWhenAlone(Facts &Known, const Statement &Loop) {
  constexpr unsigned MostPaths = 2048;
  std::vector<bool> Choices;
  for (unsigned Paths = 0; Paths < MostPaths; ++Paths) {
    if (!Path(Known, Choices).leaves(Loop))
      return false;
    while (!Choices.empty() && Choices.back())
      Choices.pop_back();
    if (Choices.empty())
      return true;
    Choices.back() = true;
  }
  return false;
}

} // namespace ksplit::analysis
