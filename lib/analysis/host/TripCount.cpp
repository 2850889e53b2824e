#include "analysis/host/TripCount.h"
#include "analysis/host/HostValues.h"
#include "llvm/Support/MathExtras.h"

namespace ksplit::analysis {
using namespace model;

namespace {

using Expressions = std::vector<const Expression *>;

/// Finds all that may write one place.
class Writers {
public:
  Expressions Found;

  Writers(const Facts &Analysis, PlaceId Place,
          llvm::ArrayRef<Statement> Within)
      : Analysis(Analysis), Place(Place) {
    for (const Statement &Part : Within)
      visit(Part);
  }

private:
  void visit(const Statement &Next) {
    visit(Next.Code);
    for (const Statement &Child : Next.Children)
      visit(Child);
  }

  void visit(const Expression &Next) {
    const PointsTo &Pointers = Analysis.pointers();
    if (Next.Op == Operation::Call)
      visit(Analysis.kernel().Calls[Next.Id].Body);
    if ((Next.Op == Operation::Store || Next.Op == Operation::Update) &&
        llvm::any_of(Pointers.addressOf(Next).Targets, [&](const Target &At) {
          return llvm::is_contained(Pointers.placesAt(At, Next.Size), Place);
        }))
      Found.push_back(&Next);
    for (const Expression &Operand : Next.Operands)
      visit(Operand);
  }

  const Facts &Analysis;
  PlaceId Place;
};

bool alwaysRuns(const Expression &Part, const Expression &Whole) {
  return &Part == &Whole ||
         (Whole.Op == Operation::Sequence &&
          llvm::any_of(Whole.Operands, [&](const Expression &Operand) {
            return alwaysRuns(Part, Operand);
          }));
}

class TripCounter {
public:
  TripCounter(Facts &Analysis, const Statement &Loop)
      : Analysis(Analysis), Loop(Loop) {}

  std::optional<TripCount> count() {
    const Expression &Header = Loop.Children[1].Code;
    if (Loop.TestsLast || Header.Operands.size() != 1 || !readJumps())
      return std::nullopt;
    const Expression &Test = Header.Operands.front();
    if (!Test.IsOperator || Test.Op != Operation::Reduce ||
        !llvm::is_contained({"<", "<=", ">", ">="}, llvm::StringRef(Test.Text)))
      return std::nullopt;
    for (unsigned Side : {0, 1}) {
      Result = {};
      Result.Descends = (Test.Text[0] == '>') == (Side == 0);
      Result.IncludesBound = Test.Text.ends_with('=');
      if (findCounter(Test.Operands[Side]) && findStride() &&
          findEnds(Test.Operands[1 - Side]))
        return Result;
    }
    return std::nullopt;
  }

private:
  /// False if a thread can leave before the count is reached.
  bool readJumps() {
    bool Leaves = false;
    Node Body = Analysis.flowOf(Loop.Children[2]);
    for (const Node *Part : exitsOf(Body))
      (Part->continues() ? Continues : Leaves) = true;
    return !Leaves;
  }

  void limitTo(const Expression &Typed) {
    // Two bits to spare keep the wrapper's own sums within 64.
    unsigned Bits = std::min(Typed.Bits - Typed.Signed, 62);
    Result.Most = std::min<int64_t>(Result.Most, llvm::maxUIntN(Bits));
    Result.Least = Typed.Signed ? std::max(Result.Least, -Result.Most) : 0;
  }

  /// The place that \p Source reads, through conversions.
  std::optional<PlaceId> placeOf(const Expression &Source) {
    if (Source.Bits == 0)
      return std::nullopt;
    limitTo(Source);
    if (Source.Op == Operation::Convert)
      return placeOf(Source.Operands.front());
    return Source.Op == Operation::Load ? Analysis.pointers().exactPlace(Source)
                                        : std::nullopt;
  }

  bool findCounter(const Expression &Compared) {
    Result.Least = INT64_MIN;
    Result.Most = INT64_MAX;
    Place = placeOf(Compared).value_or(None);
    return Place != None && Analysis.kernel().Places[Place].IsInteger &&
           !Analysis.pointers().hasEscaped(
               Analysis.kernel().Places[Place].Owner);
  }

  bool findStride() {
    Expressions Steps =
        Writers(Analysis, Place, llvm::ArrayRef(Loop.Children).drop_front())
            .Found;
    if (Steps.size() != 1 || Analysis.pointers().exactPlace(*Steps[0]) != Place)
      return false;
    Step = Steps.front();
    auto Holds = [&](const Statement &Child) {
      return alwaysRuns(*Step, Child.Code);
    };
    if (!Holds(Loop.Children[3]) &&
        (Continues || llvm::none_of(Loop.Children[2].Children, Holds)))
      return false;
    const Expression *Amount = &Step->Operands[1];
    if (Step->Op == Operation::Update)
      return Step->Text == (Result.Descends ? "-=" : "+=") &&
             toHost(*Amount, Result.Stride);
    while (Amount->Op == Operation::Convert) {
      limitTo(*Amount);
      Amount = &Amount->Operands.front();
    }
    return Amount->Op ==
               (Result.Descends ? Operation::Subtract : Operation::Add) &&
           placeOf(Amount->Operands[0]) == Place &&
           toHost(Amount->Operands[1], Result.Stride);
  }

  /// The store that gives the counter its value before the loop.
  const Expression *findStart() const {
    const Kernel &Kernel = Analysis.kernel();
    Expressions Starts = Writers(Analysis, Place, Loop.Children[0]).Found;
    if (Starts.empty() &&
        Kernel.Variables[Kernel.Places[Place].Owner].Kind == Storage::Local) {
      Starts = Writers(Analysis, Place, Kernel.Body).Found;
      llvm::erase(Starts, Step);
    } else if (Starts.empty() ||
               !alwaysRuns(*Starts.front(), Loop.Children[0].Code)) {
      return nullptr;
    }
    return Starts.size() == 1 && Starts[0]->Op == Operation::Store &&
                   Analysis.pointers().exactPlace(*Starts[0]) == Place
               ? Starts.front()
               : nullptr;
  }

  bool findEnds(const Expression &Bound) {
    const Expression *Start = findStart();
    if (!Start || !toHost(Start->Operands[1], Result.First) ||
        !toHost(Bound, Result.Bound))
      return false;
    const Symbols &Values = Analysis.symbols();
    const auto *Low = std::get_if<Polynomial>(&Result.First);
    const auto *High = std::get_if<Polynomial>(&Result.Bound);
    if (!Low || !High || Values.isUniform(*Low) || Values.isUniform(*High))
      return true;
    // The two ranges alone would count every thread's share for each.
    Result.Span = *High - *Low;
    return Values.isUniform(*Result.Span);
  }

  bool toHost(const Expression &Source, HostValue &Out) {
    // A sum comes first, as its range shows where it wraps around.
    if (std::optional<Polynomial> Sum = Analysis.valueOf(Source);
        Sum && Analysis.symbols().isBounded(*Sum))
      Out = *Sum;
    else if (std::optional<HostExpr> Value = hostValue(Analysis, Source))
      Out = *Value;
    else
      return false;
    return true;
  }

  Facts &Analysis;
  const Statement &Loop;
  TripCount Result;
  PlaceId Place = None;
  const Expression *Step = nullptr;
  bool Continues = false;
};

} // namespace

std::optional<TripCount> tripCountOf(Facts &Analysis, const Statement &Loop) {
  return TripCounter(Analysis, Loop).count();
}

} // namespace ksplit::analysis
