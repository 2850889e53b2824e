#include "analysis/flow/Retries.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// Values with the same number are equal.
using ValueNumber = unsigned;

/// One path through the loop. \p Choices gives the way at each fork, and gets
/// a false for each fork beyond its end.
class Path {
public:
  Path(Facts &Analysis, std::vector<bool> &Choices)
      : Analysis(Analysis), Choices(Choices) {}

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
  using Key =
      std::tuple<Operation, unsigned, std::string, std::vector<ValueNumber>>;

  ValueNumber fresh() { return Terms++; }
  ValueNumber termOf(const Key &Form) {
    return Forms.try_emplace(Form, fresh()).first->second;
  }
  ValueNumber number(int64_t Value) {
    ValueNumber Result =
        termOf({Operation::Constant, 0, std::to_string(Value), {}});
    Truths[Result] = Value != 0;
    return Result;
  }
  template <class Cell>
  ValueNumber contentOf(std::map<Cell, ValueNumber> &Cells, Cell At) {
    return Cells.try_emplace(At, fresh()).first->second;
  }

  ValueNumber leaderOf(ValueNumber Member) const {
    while (Equals.contains(Member))
      Member = Equals.at(Member);
    return Member;
  }

  bool fork() {
    if (Forks == Choices.size())
      Choices.push_back(false);
    return Choices[Forks++];
  }
  bool isTrue(ValueNumber Test) {
    if (!Truths.contains(Test))
      Truths[Test] = fork();
    return Truths[Test];
  }
  bool holds(const Expression &Test) {
    // As in `for (;;)`.
    return (Test.Op == Operation::Sequence && Test.Operands.empty()) ||
           isTrue(valueOf(Test));
  }

  /// Returns the jump that leaves \p Part, if one does.
  const Statement *run(const Statement &Part) {
    const Statement *Jump = nullptr;
    if (Part.IsUnstructured || Part.Kind == Shape::Loop ||
        Part.Kind == Shape::Switch) {
      skip(Part);
    } else if (Part.Kind == Shape::Jump) {
      return &Part;
    } else if (Part.Kind == Shape::Code) {
      LastValue = valueOf(Part.Code);
    } else if (Part.Kind == Shape::If) {
      Jump = run(Part.Children[holds(Part.Children[0].Code) ? 1 : 2]);
    } else {
      for (const Statement &Child : Part.Children) {
        Jump = run(Child);
        if (Jump)
          break;
      }
    }
    return Jump && Jump->Target == Part.Id ? nullptr : Jump;
  }

  /// Forgets all that \p Part may write.
  void skip(const Statement &Part) {
    Node Flow = Analysis.flowOf(Part);
    IsLost |= !exitsOf(Flow).empty();
    forEachRun(Flow, 1, [&](const Node &Code, double) {
      for (PlaceId Id : Code.Own->Writes)
        Places.erase(Id);
      if (Code.Own->writesMemory())
        Memory.clear();
    });
  }

  ValueNumber access(const Expression &Code) {
    std::vector<ValueNumber> Operands = operandsOf(Code);
    const PointsTo &Pointers = Analysis.pointers();
    ValueNumber *Cell = nullptr;
    if (std::optional<PlaceId> Place = Pointers.exactPlace(Code)) {
      contentOf(Places, *Place);
      Cell = &Places[*Place];
    } else {
      bool IsPrivate = false;
      for (const Target &At : Pointers.addressOf(Code).Targets)
        for (PlaceId Id : Pointers.placesAt(At, Code.Size)) {
          IsPrivate = true;
          // Its address stays the same as long as the place does.
          Operands[0] = termOf(
              {Operation::Load, 0, "", {Operands[0], contentOf(Places, Id)}});
          if (Code.Op != Operation::Load)
            Places.erase(Id);
        }
      if (IsPrivate)
        return Code.Op == Operation::Load ? Operands[0] : fresh();
      contentOf(Memory, Operands[0]);
      Cell = &Memory[Operands[0]];
    }
    if (Code.Op == Operation::Load)
      return *Cell;
    if (Code.Op == Operation::Store)
      return *Cell = Operands[1];
    switch (static_cast<AtomicKind>(Code.Id)) {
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

  std::vector<ValueNumber> operandsOf(const Expression &Code) {
    std::vector<ValueNumber> Operands;
    Operands.reserve(Code.Operands.size());
    for (const Expression &Operand : Code.Operands)
      Operands.push_back(valueOf(Operand));
    return Operands;
  }

  ValueNumber choose(const Expression &Choice) {
    bool First = holds(Choice.Operands[0]);
    if (Choice.Text != "&&" && Choice.Text != "||")
      return valueOf(Choice.Operands[First ? 1 : 2]);
    return number(First == (Choice.Text == "||") ? First
                                                 : holds(Choice.Operands[1]));
  }

  ValueNumber valueOf(const Expression &Code) {
    switch (Code.Op) {
    case Operation::Constant:
      if (Code.Value)
        return number(*Code.Value);
      return Code.Text.empty() ? fresh() : termOf({Code.Op, 1, Code.Text, {}});
    case Operation::Load:
    case Operation::Store:
    case Operation::Update:
      return access(Code);
    case Operation::Choice:
      return choose(Code);
    case Operation::Call:
      run(Analysis.kernel().Calls[Code.Id].Body);
      return LastValue;
    default:
      break;
    }
    std::vector<ValueNumber> Operands = operandsOf(Code);
    if (Code.Op == Operation::Sequence || Code.Op == Operation::Narrow ||
        (Code.Does & KeepsBits) != 0 ||
        (Code.Op == Operation::Convert && Code.Bits >= Code.Operands[0].Bits))
      return Operands.empty() ? fresh() : Operands.back();
    if (Code.IsOperator && (Code.Text == "!" || Code.Text == "bool"))
      return number(isTrue(Operands[0]) != (Code.Text == "!"));
    if (Code.Op == Operation::Reduce && Code.Id != 0 &&
        leaderOf(Operands[0]) == leaderOf(Operands[1]))
      return number((Code.Id & Equal) != 0);
    if ((Code.Does & Observable) != 0)
      return fresh();
    // The model does not name every operator, so each place is its own.
    bool IsNamed =
        Code.Op == Operation::Address || Code.Op == Operation::Builtin ||
        Code.Op == Operation::Offset || Code.Op == Operation::Multiply ||
        Code.Op == Operation::Add || Code.IsOperator;
    if (!IsNamed)
      Operands.push_back(contentOf(Sites, &Code));
    return termOf({Code.Op, Code.Id, Code.Text, std::move(Operands)});
  }

  Facts &Analysis;
  std::vector<bool> &Choices;
  size_t Forks = 0;
  ValueNumber Terms = 0;
  ValueNumber LastValue = 0;
  std::map<Key, ValueNumber> Forms;
  std::map<ValueNumber, bool> Truths;
  /// What the swaps that succeeded have shown.
  std::map<ValueNumber, ValueNumber> Equals;
  std::map<PlaceId, ValueNumber> Places;
  /// By address.
  std::map<ValueNumber, ValueNumber> Memory;
  std::map<const Expression *, ValueNumber> Sites;
  /// It met a jump that it cannot follow.
  bool IsLost = false;
};

} // namespace

bool endsWhenAlone(Facts &Analysis, const Statement &Loop) {
  constexpr unsigned MostPaths = 2048;
  std::vector<bool> Choices;
  for (unsigned Paths = 0; Paths < MostPaths; ++Paths) {
    if (!Path(Analysis, Choices).leaves(Loop))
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
