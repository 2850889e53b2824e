#include "emit/Checks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

namespace {

/// A polynomial whose coefficients are ranges.
using Hull = std::map<Monomial, std::pair<int64_t, int64_t>>;

Hull hullOf(llvm::ArrayRef<Polynomial> Sums) {
  Hull Result;
  for (const Polynomial &Each : Sums)
    for (const auto &[Product, Coefficient] : Each.Terms)
      Result.try_emplace(Product, Coefficient, Coefficient);
  for (auto &[Product, Bounds] : Result)
    for (const Polynomial &Each : Sums) {
      auto Found = Each.Terms.find(Product);
      int64_t Coefficient = Found == Each.Terms.end() ? 0 : Found->second;
      Bounds = {std::min(Bounds.first, Coefficient),
                std::max(Bounds.second, Coefficient)};
    }
  return Result;
}

class RangePrinter {
public:
  RangePrinter(const Facts &Known, const std::string &Launch)
      : Known(Known), Values(Known.symbols()), Launch(Launch) {}

  std::string print(const Hull &Sum) const {
    std::vector<std::string> Terms;
    for (const auto &[Product, Bounds] : Sum) {
      std::vector<std::string> Factors;
      if (Bounds.first != Bounds.second)
        Factors.push_back("Range(" + std::to_string(Bounds.first) + ", " +
                          std::to_string(Bounds.second) + ")");
      else if (Bounds.first != 1 || Product.empty())
        Factors.push_back("Range(" + std::to_string(Bounds.first) + ")");
      for (AtomId Id : Product)
        Factors.push_back(print(Values.atom(Id)));
      Terms.push_back(llvm::join(Factors, " * "));
    }
    return Terms.empty() ? "Range(0)" : llvm::join(Terms, " + ");
  }

  /// The two regions. One thread meets only its own accesses, so the part of
  /// the index that is the same in all of them does not count.
  std::array<std::string, 2> print(std::array<PlaceId, 2> Bases,
                                   const LaunchChecks::Regions &Both) const {
    std::array<std::optional<std::vector<Polynomial>>, 2> Sides = {
        offsetsOf(Both.First, Bases[0]), offsetsOf(Both.Second, Bases[1])};
    std::set<Polynomial> Varying;
    for (const auto &Side : Sides)
      for (const Polynomial &Each : Side.value_or(std::vector<Polynomial>()))
        Varying.insert(Values.varyingPart(Each));
    bool Cancels =
        Sides[0] && Sides[1] && Varying.size() == 1 && !Both.AcrossThreads;

    std::array<std::string, 2> Texts;
    for (auto [Text, Side, Base] : llvm::zip(Texts, Sides, Bases)) {
      // A longer sum is too loose to tell more than the allocations do.
      constexpr size_t MostTerms = 8;
      std::string Offsets = "Range::unknown()";
      if (Side) {
        for (Polynomial &Each : *Side)
          if (Cancels)
            Each = Each - *Varying.begin();
        if (Hull Sum = hullOf(*Side);
            Sum.size() <= MostTerms &&
            llvm::all_of(*Side, [&](const Polynomial &Each) {
              return Values.isBounded(Each);
            }))
          Offsets = print(Sum);
      }
      Text = "{" + argumentText(Known.kernel(), Base) + ", " + Offsets + "}";
    }
    return Texts;
  }

private:
  /// Of the first and the last byte of each access, from the argument.
  std::optional<std::vector<Polynomial>>
  offsetsOf(const std::set<const Access *> &Accesses, PlaceId Base) const {
    std::vector<Polynomial> Offsets;
    for (const Access *Each : Accesses) {
      if (!Each->Address)
        return std::nullopt;
      Polynomial Offset = *Each->Address;
      if (std::erase_if(Offset.Terms, [&](const auto &Term) {
            return Term.first.size() == 1 && Term.second == 1 &&
                   Values.atom(Term.first[0]) ==
                       Atom{Atom::Sort::Argument, Base};
          }) != 1)
        return std::nullopt;
      Offsets.push_back(
          Offset +
          Polynomial::constant(static_cast<int64_t>(Each->Source->Size) - 1));
      Offsets.push_back(std::move(Offset));
    }
    return Offsets;
  }

  std::string print(const Atom &Part) const {
    if (Part.Kind == Atom::Sort::Argument)
      return "Range(" + argumentText(Known.kernel(), Part.Id) + ")";
    if (Part.Kind == Atom::Sort::Wrapped)
      return "(" + print(hullOf(Part.Inner)) + ").as<" +
             (Part.Signed ? "int" : "uint") + std::to_string(Part.Id) + "_t>()";
    auto Which = static_cast<Builtin>(Part.Id / 3);
    bool OfBlock = Which == Builtin::ThreadIdx || Which == Builtin::BlockDim;
    return (Which <= Builtin::BlockIdx ? "Range::below(" : "Range(") + Launch +
           (OfBlock ? ".block." : ".grid.") + "xyz"[Part.Id % 3] + ")";
  }

  const Facts &Known;
  const Symbols &Values;
  const std::string &Launch;
};

} // namespace

std::string tripsOf(const Facts &Known, const TripCount &Counted,
                    const std::string &Launch) {
  RangePrinter Ranges(Known, Launch);
  auto Print = [&](const HostValue &Value) {
    const auto *Sum = std::get_if<Polynomial>(&Value);
    return Sum ? Ranges.print(hullOf(*Sum))
               : "Range(" + std::get<std::string>(Value) + ")";
  };
  std::string Past = !Counted.IncludesBound ? ""
                     : Counted.Descends     ? " + -1"
                                            : " + 1";
  std::string Guard =
      Counted.IsReached == "true" ? "" : "!(" + Counted.IsReached + ") ? 0 : ";
  return Guard +
         llvm::formatv(
             "ksplit::trips{0}({{{1}, {2}{3}, {4}, Range({5}, {6})}{7})",
             Counted.Descends ? "Down" : "Up", Print(Counted.First),
             Print(Counted.Bound), Past, Print(Counted.Stride), Counted.Least,
             Counted.Most,
             Counted.Span ? ", " + Print(*Counted.Span) + Past : "")
             .str();
}

std::string argumentText(const Kernel &Kernel, PlaceId Id) {
  const Place &Held = Kernel.Places[Id];
  return Kernel.Variables[Held.Owner].Name + Held.Path.value_or("");
}

std::vector<std::string> conditionsOf(const Facts &Known,
                                      const LaunchChecks &Checks,
                                      const std::string &Launch) {
  RangePrinter Ranges(Known, Launch);
  std::vector<std::string> Conditions;
  for (const Polynomial &Each : Checks.NonZero)
    Conditions.push_back("ksplit::nonZero(" + Ranges.print(hullOf(Each)) + ")");
  for (const LaunchChecks::Gap &Each : Checks.Gaps)
    Conditions.push_back(
        "ksplit::outside(" + Ranges.print(hullOf(Each.Distance)) + ", " +
        std::to_string(Each.Low) + ", " + std::to_string(Each.High) + ")");
  for (const auto &[Bases, Both] : Checks.Apart) {
    auto [First, Second] = Ranges.print({Bases.first, Bases.second}, Both);
    Conditions.push_back("ksplit::apart(" + First + ", " + Second + ")");
  }
  return Conditions;
}

} // namespace ksplit::emit
