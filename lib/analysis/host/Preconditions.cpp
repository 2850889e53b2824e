#include "analysis/host/Preconditions.h"
#include "analysis/host/Simplify.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// A polynomial whose coefficients are ranges.
using Hull = std::map<Monomial, std::pair<int64_t, int64_t>>;

Hull hullOf(llvm::ArrayRef<Polynomial> Sums) {
  Hull Coefficients;
  for (const Polynomial &Sum : Sums)
    for (const auto &[Product, Coefficient] : Sum.Terms)
      Coefficients.try_emplace(Product, Coefficient, Coefficient);
  for (auto &[Product, Bounds] : Coefficients)
    for (const Polynomial &Sum : Sums) {
      auto Term = Sum.Terms.find(Product);
      int64_t Coefficient = Term == Sum.Terms.end() ? 0 : Term->second;
      Bounds = {std::min(Bounds.first, Coefficient),
                std::max(Bounds.second, Coefficient)};
    }
  return Coefficients;
}

HostExpr rangeBetween(int64_t Least, int64_t Most) {
  if (Least == Most)
    return {HostExpr::Sort::Range, {HostExpr::integer(Least)}};
  return {HostExpr::Sort::Range,
          {HostExpr::integer(Least), HostExpr::integer(Most)}};
}

/// The runtime converts a single value to a Range by itself.
HostExpr bare(HostExpr Range) {
  return Range.Kind == HostExpr::Sort::Range && Range.Operands.size() == 1
             ? Range.Operands.front()
             : Range;
}

/// Both are Ranges, and so is the result.
HostExpr combine(const char *Operator, HostExpr Left, HostExpr Right) {
  HostExpr Second = bare(std::move(Right));
  if (Operator == llvm::StringRef("+") &&
      Second.Kind == HostExpr::Sort::Integer && Second.Value < 0 &&
      Second.Value != INT64_MIN)
    return HostExpr::apply("-", {Left, HostExpr::integer(-Second.Value)});
  return HostExpr::apply(Operator, {std::move(Left), std::move(Second)});
}

class RangeBuilder {
public:
  explicit RangeBuilder(const Facts &Analysis) : Values(Analysis.symbols()) {}

  HostExpr rangeOf(const Hull &Sum) const {
    std::optional<HostExpr> Total;
    auto Add = [&](const Hull::value_type &Term) {
      Total = Total ? combine("+", *Total, rangeOf(Term)) : rangeOf(Term);
    };
    // The constant term sorts first, and reads best last.
    auto Constant = Sum.find({});
    std::for_each(Constant == Sum.end() ? Sum.begin() : std::next(Constant),
                  Sum.end(), Add);
    if (Constant != Sum.end())
      Add(*Constant);
    return Total.value_or(rangeBetween(0, 0));
  }

  /// Of \p Value plus \p Shift.
  HostExpr rangeOf(const HostValue &Value, int64_t Shift = 0) const {
    if (const auto *Sum = std::get_if<Polynomial>(&Value))
      return rangeOf(hullOf(*Sum + Polynomial::constant(Shift)));
    HostExpr Exact{HostExpr::Sort::Range, {std::get<HostExpr>(Value)}};
    return Shift ? combine("+", Exact, rangeBetween(Shift, Shift)) : Exact;
  }

  /// One thread meets only its own accesses, so the part of the index that is
  /// the same in all of them does not count.
  std::vector<HostExpr> regionsOf(std::array<PlaceId, 2> Bases,
                                  const LaunchChecks::Regions &Both) const {
    std::array<std::optional<std::vector<Polynomial>>, 2> Sides = {
        offsetsOf(Both.First, Bases[0]), offsetsOf(Both.Second, Bases[1])};
    std::set<Polynomial> Varying;
    for (const auto &Side : Sides)
      for (const Polynomial &Offset : Side.value_or(std::vector<Polynomial>()))
        Varying.insert(Values.varyingPart(Offset));
    bool Cancels =
        Sides[0] && Sides[1] && Varying.size() == 1 && !Both.AcrossThreads;
    std::vector<HostExpr> Regions;
    for (auto [Side, Base] : llvm::zip(Sides, Bases)) {
      // A longer sum is too loose to tell more than the allocations do.
      constexpr size_t MostTerms = 8;
      HostExpr Offsets{HostExpr::Sort::Range};
      if (Side) {
        for (Polynomial &Offset : *Side)
          if (Cancels)
            Offset = Offset - *Varying.begin();
        if (Hull Sum = hullOf(*Side);
            Sum.size() <= MostTerms &&
            llvm::all_of(*Side, [&](const Polynomial &Offset) {
              return Values.isBounded(Offset);
            }))
          Offsets = rangeOf(Sum);
      }
      Regions.push_back(
          {HostExpr::Sort::Members,
           {HostExpr::leaf(HostExpr::Sort::Argument, Base), Offsets}});
    }
    return Regions;
  }

private:
  /// Of the first and the last byte of each access, from the argument.
  std::optional<std::vector<Polynomial>>
  offsetsOf(const std::set<const Access *> &Accesses, PlaceId Base) const {
    std::vector<Polynomial> Offsets;
    for (const Access *Touch : Accesses) {
      if (!Touch->Address)
        return std::nullopt;
      Polynomial Offset = *Touch->Address;
      if (std::erase_if(Offset.Terms, [&](const auto &Term) {
            return Term.first.size() == 1 && Term.second == 1 &&
                   Values.atom(Term.first[0]) ==
                       Atom{Atom::Sort::Argument, Base};
          }) != 1)
        return std::nullopt;
      Offsets.push_back(
          Offset +
          Polynomial::constant(static_cast<int64_t>(Touch->Source->Size) - 1));
      Offsets.push_back(std::move(Offset));
    }
    return Offsets;
  }

  HostExpr rangeOf(const Hull::value_type &Term) const {
    const auto &[Product, Bounds] = Term;
    HostExpr Coefficient = rangeBetween(Bounds.first, Bounds.second);
    if (Product.empty())
      return Coefficient;
    HostExpr Range = rangeOf(Values.atom(Product.front()));
    for (AtomId Id : llvm::drop_begin(Product))
      Range = combine("*", Range, rangeOf(Values.atom(Id)));
    return Coefficient == rangeBetween(1, 1) ? Range
                                             : combine("*", Range, Coefficient);
  }

  HostExpr rangeOf(const Atom &Factor) const {
    using enum HostExpr::Sort;
    if (Factor.Kind == Atom::Sort::Argument)
      return {Range, {HostExpr::leaf(Argument, Factor.Id)}};
    if (Factor.Kind == Atom::Sort::Wrapped)
      return {RangeAs,
              {rangeOf(hullOf(Factor.Inner))},
              "",
              0,
              {static_cast<uint8_t>(Factor.Id), Factor.Signed}};
    // threadIdx and blockIdx come just before the sizes that bound them.
    constexpr unsigned FirstSize = 3 * static_cast<unsigned>(Builtin::BlockDim);
    if (Factor.Id < FirstSize)
      return {RangeBelow, {HostExpr::leaf(Extent, Factor.Id + FirstSize)}};
    return {Range, {HostExpr::leaf(Extent, Factor.Id)}};
  }

  const Symbols &Values;
};

} // namespace

std::vector<Precondition> preconditionsOf(const Facts &Analysis,
                                          const LaunchChecks &Checks) {
  using enum Precondition::Sort;
  RangeBuilder Ranges(Analysis);
  std::vector<Precondition> All;
  for (const Polynomial &Stride : Checks.NonZero)
    All.push_back({NonZero, {Ranges.rangeOf(hullOf(Stride))}});
  for (const LaunchChecks::Gap &Gap : Checks.Gaps)
    All.push_back({Outside,
                   {Ranges.rangeOf(hullOf(Gap.Distance)),
                    HostExpr::integer(Gap.Low), HostExpr::integer(Gap.High)}});
  for (const auto &[Bases, Both] : Checks.Apart)
    All.push_back({Apart, Ranges.regionsOf({Bases.first, Bases.second}, Both)});
  return All;
}

std::optional<Precondition> preconditionOf(const Kernel &Kernel,
                                           const HostExpr &Load) {
  assert(Load.Kind == HostExpr::Sort::Load);
  const HostExpr &Base = Load.Operands[0];
  const HostExpr &Bytes = Load.Operands[1];
  if (Base.Kind == HostExpr::Sort::Argument)
    return Precondition{Precondition::Sort::Readable, Load.Operands, Load.Type};
  if (Bytes.Kind == HostExpr::Sort::Integer)
    return std::nullopt;
  auto Size = static_cast<int64_t>(Kernel.Variables[Base.Value].Size);
  return Precondition{Precondition::Sort::Within,
                      {Bytes, HostExpr::integer(Size)}};
}

HostExpr mostIterationsOf(const Facts &Analysis, const TripCount &Loop) {
  RangeBuilder Ranges(Analysis);
  int64_t Past = !Loop.IncludesBound ? 0 : Loop.Descends ? -1 : 1;
  HostExpr Counter{
      HostExpr::Sort::Members,
      {Ranges.rangeOf(Loop.First), Ranges.rangeOf(Loop.Bound, Past),
       Ranges.rangeOf(Loop.Stride), rangeBetween(Loop.Least, Loop.Most)}};
  HostExpr Count{
      HostExpr::Sort::Call, {Counter}, Loop.Descends ? "tripsDown" : "tripsUp"};
  if (Loop.Span)
    Count.Operands.push_back(Ranges.rangeOf(HostValue(*Loop.Span), Past));
  HostExpr IsReached = simplify(Loop.IsReached);
  return IsReached.isTrue()
             ? Count
             : HostExpr::apply("?:", {IsReached, Count, HostExpr::integer(0)});
}

} // namespace ksplit::analysis
