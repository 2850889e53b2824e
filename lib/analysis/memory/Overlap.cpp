#include "analysis/memory/Overlap.h"

namespace ksplit::analysis {
using namespace model;

bool Overlap::separateByDistance(const Polynomial &Distance, uint64_t FirstSize,
                                 uint64_t SecondSize,
                                 LaunchChecks *Checks) const {
  const Symbols &Values = Analysis.symbols();
  auto Low = -static_cast<int64_t>(FirstSize);
  auto High = static_cast<int64_t>(SecondSize);
  if (std::optional<int64_t> Bytes = Distance.asConstant())
    return *Bytes <= Low || *Bytes >= High;

  int64_t Step = Distance.content();
  Polynomial Steps = Distance.dividedBy(Step);
  bool IsWholeElements = std::abs(Step) >= std::max(-Low, High);
  // Two 32-bit indices differ if what was wrapped to make them does.
  if (Steps.Terms.size() == 2 && IsWholeElements && !Values.isUniform(Steps)) {
    Polynomial Unwrapped;
    int64_t Sum = 0;
    for (const auto &[Product, Coefficient] : Steps.Terms) {
      if (Product.size() != 1 ||
          Values.atom(Product[0]).Kind != Atom::Sort::Wrapped ||
          Values.atom(Product[0]).Id != 32)
        return false;
      Unwrapped = Unwrapped + Values.atom(Product[0]).Inner *
                                  Polynomial::constant(Coefficient);
      Sum += Coefficient;
    }
    if (Sum != 0)
      return false;
    Steps = Unwrapped;
  }
  if (!Values.isUniform(Steps))
    return false;
  if (std::optional<int64_t> Count = Steps.asConstant())
    return static_cast<uint32_t>(*Count) != 0;
  if (!MayCheck)
    return false;
  if (Checks && IsWholeElements)
    Checks->NonZero.insert(Steps);
  else if (Checks)
    Checks->Gaps.insert({Distance, Low, High});
  return true;
}

bool Overlap::areDistinct(ObjectId First, ObjectId Second) const {
  const PointsTo &Pointers = Analysis.pointers();
  if (First == Second)
    return false;
  if (Pointers.variableOf(First) && Pointers.variableOf(Second))
    return true;
  for (auto [One, Other] :
       {std::pair(First, Second), std::pair(Second, First)}) {
    std::optional<PlaceId> Argument = Pointers.argumentOf(One);
    if (Argument && Analysis.kernel().Places[*Argument].IsRestrict &&
        Analysis.kernel().Places[*Argument].Path == "" &&
        !(Other == Pointers.anyMemory() && Pointers.hasEscaped(One)))
      return true;
    // The host cannot have the address of shared or local memory.
    const Variable *Named = Pointers.variableOf(One);
    if (Named && Named->Kind != Storage::Global &&
        (Pointers.argumentOf(Other) || !Pointers.hasEscaped(One)))
      return true;
  }
  return false;
}

bool Overlap::canCheck(PlaceId First, PlaceId Second) const {
  const Place &Left = Analysis.kernel().Places[First];
  const Place &Right = Analysis.kernel().Places[Second];
  auto Position = [&](const Place &Of) -> unsigned {
    const auto &All = Analysis.kernel().Parameters;
    return std::ranges::find(All, Of.Owner, &Parameter::Id) - All.begin();
  };
  return MayCheck && First != Second && Left.Path && Right.Path &&
         !(Left.Path == Right.Path &&
           Same.contains({Position(Left), Position(Right)}));
}

bool Overlap::separate(const Access &First, const Access &Second,
                       bool AcrossThreads, LaunchChecks *Checks) const {
  if (First.Address && Second.Address && !AcrossThreads &&
      First.Objects == Second.Objects) {
    Polynomial Distance = *First.Address - *Second.Address;
    if (separateByDistance(Distance, First.Source->Size, Second.Source->Size,
                           Checks))
      return true;
  }
  const PointsTo &Pointers = Analysis.pointers();
  for (ObjectId One : First.Objects)
    for (ObjectId Other : Second.Objects) {
      if (areDistinct(One, Other))
        continue;
      std::optional<PlaceId> Left = Pointers.argumentOf(One);
      std::optional<PlaceId> Right = Pointers.argumentOf(Other);
      if (!Left || !Right ||
          !canCheck(std::min(*Left, *Right), std::max(*Left, *Right)))
        return false;
      if (!Checks)
        continue;
      LaunchChecks::Regions &Both = Checks->Apart[std::minmax(*Left, *Right)];
      (*Left < *Right ? Both.First : Both.Second).insert(&First);
      (*Left < *Right ? Both.Second : Both.First).insert(&Second);
      Both.AcrossThreads |= AcrossThreads;
    }
  return true;
}

} // namespace ksplit::analysis
