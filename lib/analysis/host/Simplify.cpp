#include "analysis/host/Simplify.h"
#include "llvm/ADT/STLExtras.h"

namespace ksplit::analysis {
using HostSort = HostExpr::Sort;

namespace {

/// A test as `Subject Operator Bound`.
struct Comparison {
  llvm::StringRef Operator = "!=";
  int64_t Bound = 0;
  /// The constant stands first.
  bool IsMirrored = false;

  bool holdsFor(int64_t Value) const {
    std::strong_ordering Order = IsMirrored ? Bound <=> Value : Value <=> Bound;
    if (std::is_eq(Order))
      return Operator.ends_with('=') && Operator != "!=";
    return Operator == "!=" ||
           Operator.front() == (std::is_lt(Order) ? '<' : '>');
  }
};

/// Both sides of a comparison have one type. A constant that int64_t does not
/// hold, or whose neighbours it does not, would be out of order.
bool isBound(const HostExpr &Side) {
  return Side.Kind == HostSort::Integer && Side.Value != INT64_MAX &&
         Side.Value != INT64_MIN && (Side.Type.Signed || Side.Value >= 0);
}

/// Tries one value of each subject on either side of each of its bounds.
class Solver {
public:
  explicit Solver(const HostExpr &Test) : Root(formulaOf(Test)) {}

  bool mayHold(size_t Next = 0) {
    constexpr unsigned MostTrials = 5000;
    if (std::optional<bool> Truth = evaluate(Root, Next))
      return *Truth;
    if (++Trials > MostTrials)
      return true;
    return llvm::any_of(Subjects[Next].Samples, [&](int64_t Sample) {
      Subjects[Next].Value = Sample;
      return mayHold(Next + 1);
    });
  }

private:
  struct Subject {
    HostExpr Source;
    std::set<int64_t> Samples;
    int64_t Value = 0;
  };

  /// With no Operands, a comparison of Subjects[Index], or a constant.
  struct Formula {
    std::vector<Formula> Operands;
    /// The truth of an operand that decides the whole, or of the constant.
    bool Decisive = false;
    std::optional<size_t> Index;
    Comparison Test{};
  };

  Formula atom(const HostExpr &Source, Comparison Test) {
    auto Entry = std::ranges::find(Subjects, Source, &Subject::Source);
    if (Entry == Subjects.end())
      Entry = Subjects.insert(Entry, {Source});
    Entry->Samples.insert({Test.Bound - 1, Test.Bound, Test.Bound + 1});
    return {{}, false, Entry - Subjects.begin(), Test};
  }

  Formula formulaOf(const HostExpr &Test) {
    if (Test.Kind == HostSort::Integer)
      return {{}, Test.isTrue()};
    if (Test.is("&&") || Test.is("||")) {
      Formula Junction{{}, Test.is("||")};
      for (const HostExpr &Operand : Test.Operands)
        Junction.Operands.push_back(formulaOf(Operand));
      return Junction;
    }
    if (Test.is("!"))
      return atom(Test.Operands[0], {.Operator = "=="});
    if (!Test.isComparison())
      return atom(Test, {});
    for (unsigned Side : {1, 0})
      if (const HostExpr &Bound = Test.Operands[Side]; isBound(Bound))
        return atom(Test.Operands[1 - Side],
                    {Test.Name, Bound.Value, Side == 0});
    // A comparison and its opposite share a subject.
    HostExpr Opposite = !Test;
    return Test < Opposite ? atom(Test, {})
                           : atom(Opposite, {.Operator = "=="});
  }

  /// Nothing if that depends on the subjects from \p Unset on.
  std::optional<bool> evaluate(const Formula &Part, size_t Unset) const {
    if (Part.Index)
      return *Part.Index < Unset ? std::optional(Part.Test.holdsFor(
                                       Subjects[*Part.Index].Value))
                                 : std::nullopt;
    if (Part.Operands.empty())
      return Part.Decisive;
    std::optional<bool> Whole = !Part.Decisive;
    for (const Formula &Operand : Part.Operands) {
      std::optional<bool> Truth = evaluate(Operand, Unset);
      if (Truth == Part.Decisive)
        return Truth;
      if (!Truth)
        Whole.reset();
    }
    return Whole;
  }

  std::vector<Subject> Subjects;
  Formula Root;
  unsigned Trials = 0;
};

} // namespace

bool mayHold(const HostExpr &Test) { return Solver(Test).mayHold(); }

HostExpr simplify(const HostExpr &Test, const HostExpr &Premise) {
  if (!mayHold(HostExpr::allOf({Premise, Test})))
    return HostExpr::truth(false);
  if (!mayHold(HostExpr::allOf({Premise, !Test})))
    return HostExpr::truth(true);
  if (Test.is("||"))
    return !simplify(!Test, Premise);
  // The work grows with the cube of the operands.
  constexpr size_t MostOperands = 64;
  if (!Test.is("&&") || Test.Operands.size() > MostOperands)
    return Test;
  // An operand matters only where all the others hold.
  std::vector<HostExpr> Operands = Test.Operands;
  for (HostExpr &Operand : Operands) {
    HostExpr Own = std::exchange(Operand, Premise);
    Operand = simplify(Own, HostExpr::allOf(Operands));
  }
  return HostExpr::allOf(Operands);
}

} // namespace ksplit::analysis
