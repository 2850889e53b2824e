#include "analysis/loops/Distance.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

namespace ksplit::analysis {

/// Products of a larger figure might overflow.
constexpr int64_t LargestFigure = int64_t{1} << 32;

static bool isModest(const Polynomial &Sum) {
  return llvm::all_of(llvm::make_second_range(Sum.Terms), [](int64_t Figure) {
    return -LargestFigure < Figure && Figure < LargestFigure;
  });
}

static int64_t sizeOf(const MemoryUse &Use) {
  return static_cast<int64_t>(Use.Touch->Source->Size);
}

/// Whether the first range can meet the second from \p Gap plus any multiple of
/// \p Period away.
static bool meetModulo(int64_t Gap, int64_t Period, int64_t FirstSize,
                       int64_t SecondSize) {
  if (Period == 0)
    return -FirstSize < Gap && Gap < SecondSize;
  int64_t Rest = (Gap % Period + Period) % Period;
  return Rest < SecondSize || Period - Rest < FirstSize;
}

bool mayMeetAsMembers(const Polynomial &First, uint64_t FirstSize,
                      const Polynomial &Second, uint64_t SecondSize,
                      llvm::function_ref<bool(const Monomial &)> IsFixed) {
  if (!isModest(First) || !isModest(Second))
    return true;
  int64_t Gap = 0;
  int64_t Period = 0;
  for (const Polynomial Distance = First - Second;
       const auto &[Product, Coefficient] : Distance.Terms)
    if (Product.empty())
      Gap = Coefficient;
    else
      Period = std::gcd(Period, Coefficient);
  for (const Polynomial *Address : {&First, &Second})
    for (const auto &[Product, Coefficient] : Address->Terms)
      if (!IsFixed(Product))
        Period = std::gcd(Period, Coefficient);
  return meetModulo(Gap, Period, static_cast<int64_t>(FirstSize),
                    static_cast<int64_t>(SecondSize));
}

IterationDistance::IterationDistance(Facts &Analysis, Counter Counted,
                                     unsigned Span)
    : Values(Analysis.symbols()), Places(Analysis.kernel().Places.size()),
      Counted(Counted),
      CounterAtom(
          Analysis.symbols().unknown(Counted.Place).Terms.begin()->first[0]),
      Span(Span) {}

bool IterationDistance::isFixed(AtomId Id) const {
  const Atom &Asked = Values.atom(Id);
  if (Asked.Kind == Atom::Sort::Unknown &&
      (Id == CounterAtom || Asked.Id >= Places))
    return false;
  return llvm::all_of(
      llvm::make_first_range(Asked.Inner.Terms),
      [&](const Monomial &Product) { return isFixed(Product); });
}

bool IterationDistance::isFixed(const Monomial &Product) const {
  return llvm::all_of(Product, [&](AtomId Id) { return isFixed(Id); });
}

std::optional<Polynomial>
IterationDistance::stepOf(const Polynomial &Address) const {
  if (!isModest(Address))
    return std::nullopt;
  Polynomial Step;
  for (const auto &[Factors, Coefficient] : Address.Terms) {
    if (isFixed(Factors))
      continue;
    Monomial Others = Factors;
    if (auto Own = llvm::find(Others, CounterAtom); Own != Others.end())
      Others.erase(Own);
    if (!isFixed(Others))
      return std::nullopt;
    Step.add(Others, Coefficient * Counted.Stride);
  }
  return Step;
}

/// For an index in unsigned arithmetic, which takes no value twice in a round.
bool IterationDistance::movesWhenWrapped(const Polynomial &Address,
                                         int64_t Size) const {
  constexpr int64_t LongestStep = 1 << 26;
  unsigned Moving = 0;
  for (const auto &[Product, Coefficient] : Address.Terms) {
    if (isFixed(Product))
      continue;
    const Atom &Index = Values.atom(Product.front());
    if (Product.size() != 1 || Index.Kind != Atom::Sort::Wrapped ||
        Index.Id != 32 || std::abs(Coefficient) < Size ||
        !isModest(Index.Inner))
      return false;
    int64_t Step =
        stepOf(Index.Inner).value_or(Polynomial()).asConstant().value_or(0);
    if (Step == 0 || std::abs(Step) > LongestStep)
      return false;
    ++Moving;
  }
  return Moving == 1;
}

std::optional<int64_t>
IterationDistance::scaleOf(const Polynomial &Base) const {
  if (Base.Terms.size() != 1 || !isModest(Base) ||
      Base.Terms.begin()->first != Monomial{CounterAtom})
    return std::nullopt;
  return Base.Terms.begin()->second;
}

bool IterationDistance::collide(int64_t Gap, int64_t Step, int64_t FirstSize,
                                int64_t SecondSize) const {
  return llvm::any_of(llvm::seq<int64_t>(1, Span), [&](int64_t Apart) {
    return meetModulo(Gap + Apart * Step, 0, FirstSize, SecondSize) ||
           meetModulo(Gap - Apart * Step, 0, FirstSize, SecondSize);
  });
}

bool IterationDistance::mayMeetWithin(const MemoryUse &First,
                                      const MemoryUse &Second) const {
  // In an inner loop, one unknown stands for many values.
  return !First.Address || !Second.Address ||
         mayMeetAsMembers(*First.Address, sizeOf(First), *Second.Address,
                          sizeOf(Second), [&](const Monomial &Product) {
                            return stepOf({{{Product, 1}}}).has_value();
                          });
}

bool IterationDistance::mayMeetAcross(const MemoryUse &First,
                                      const MemoryUse &Second,
                                      LaunchChecks *Checks) const {
  if (!First.Address || !Second.Address || !isModest(*First.Address) ||
      !isModest(*Second.Address))
    return true;
  if (!mayMeetAsMembers(
          *First.Address, sizeOf(First), *Second.Address, sizeOf(Second),
          [&](const Monomial &Product) { return isFixed(Product); }))
    return false;
  std::optional<int64_t> Apart =
      (*First.Address - *Second.Address).asConstant();
  if (!Apart)
    return true;
  int64_t Gap = *Apart;
  int64_t Size = std::max(sizeOf(First), sizeOf(Second));
  std::optional<Polynomial> Step = stepOf(*First.Address);
  if (!Step)
    return Gap != 0 || !movesWhenWrapped(*First.Address, Size);
  if (std::optional<int64_t> Bytes = Step->asConstant())
    return collide(Gap, *Bytes, sizeOf(First), sizeOf(Second));
  if (Gap != 0 || std::abs(Step->content()) < Size || !Values.isUniform(*Step))
    return true;
  if (Checks)
    Checks->NonZero.insert(Step->dividedBy(Step->content()));
  return false;
}

} // namespace ksplit::analysis
