#include "search/propose/Constants.h"
#include "analysis/flow/Influence.h"
#include "program/stages/Constants.h"

namespace ksplit::search {
using namespace analysis;
using plan::Constants;

namespace {

using Names = std::set<std::string>;

std::set<int64_t> valuesOf(const KernelUsage &Seen, const std::string &Name) {
  std::set<int64_t> Values;
  for (const Constants &Launch : llvm::make_first_range(Seen.Arguments))
    if (auto Own = Launch.find(Name); Own != Launch.end())
      Values.insert(Own->second);
  return Values;
}

/// The commonest values of \p Fixed, if they are those of most threads.
std::vector<Constants> commonValuesOf(const KernelUsage &Seen,
                                      const Names &Fixed, size_t Most) {
  constexpr double LeastCovered = 0.75;
  constexpr double LeastShare = 0.03;
  std::map<Constants, double> Shares;
  double All = llvm::sum_of(llvm::make_second_range(Seen.Arguments));
  for (const auto &[Launch, Threads] : Seen.Arguments) {
    Constants Some = Launch;
    std::erase_if(Some,
                  [&](const auto &Own) { return !Fixed.contains(Own.first); });
    Shares[Some] += Threads / All;
  }
  std::vector<std::pair<Constants, double>> Ranked(Shares.begin(),
                                                   Shares.end());
  std::ranges::sort(Ranked, {}, [](const auto &Entry) {
    return std::pair(-Entry.second, Entry.first);
  });
  std::vector<Constants> Common;
  double Covered = 0;
  for (const auto &[Values, Share] : llvm::ArrayRef(Ranked).take_front(Most))
    if (Share >= LeastShare) {
      Common.push_back(Values);
      Covered += Share;
    }
  return Covered >= LeastCovered ? Common : std::vector<Constants>();
}

/// Takes the steadiest arguments first, and each one that few variants cover
/// and that changes no result.
std::vector<Constants> variantsFor(Facts &Analysis, const KernelUsage &Seen,
                                   std::vector<std::string> Wanted,
                                   size_t Most) {
  std::ranges::sort(Wanted, {}, [&](const std::string &Name) {
    return std::pair(valuesOf(Seen, Name).size(), Name);
  });
  Names Fixed;
  std::vector<Constants> Variants;
  for (const std::string &Name : Wanted) {
    Fixed.insert(Name);
    std::vector<Constants> More = commonValuesOf(Seen, Fixed, Most);
    if (More.empty() || llvm::any_of(More, [&](const Constants &Values) {
          return !llvm::expectedToOptional(
              program::specialize(Analysis, Values));
        }))
      Fixed.erase(Name);
    else
      Variants = std::move(More);
  }
  return Variants;
}

/// Whether a thread may touch neighbouring elements of \p Pointer's array, so
/// that one wide access could do for several.
bool hasNeighbours(const Facts &Analysis, model::PlaceId Pointer) {
  constexpr int64_t Widest = 16;
  constexpr double LongestUnrolled = 32;
  std::set<Polynomial> Ends;
  std::set<Polynomial> Starts;
  for (auto [Touch, Times] : Analysis.effects().Accesses) {
    auto Size = static_cast<int64_t>(Touch->Source->Size);
    if (Analysis.pointers().argumentOf(Touch->Objects.front()) != Pointer ||
        Size == 0 || Size >= Widest || Touch->Source->Does & model::Atomic)
      continue;
    if (!Touch->Address) {
      if (Times >= 2 && Times <= LongestUnrolled && !Touch->IsIndirect &&
          !Analysis.effects().Cost.IsGuessed)
        return true;
      continue;
    }
    Polynomial Moving = Analysis.symbols().varyingPart(*Touch->Address);
    if (llvm::none_of(llvm::make_second_range(Moving.Terms),
                      [&](int64_t Step) { return std::abs(Step) >= 2 * Size; }))
      continue;
    Starts.insert(*Touch->Address);
    Ends.insert(*Touch->Address + Polynomial::constant(Size));
  }
  return llvm::any_of(
      Ends, [&](const Polynomial &End) { return Starts.contains(End); });
}

/// Those that were aligned in every launch, and for which that may matter.
Constants alignedPointersOf(const Facts &Analysis, const KernelUsage &Seen) {
  Constants Aligned;
  for (const auto &[Name, Id] : program::alignmentsOf(Analysis))
    if (valuesOf(Seen, Name) == std::set<int64_t>{0} &&
        hasNeighbours(Analysis, Id))
      Aligned[Name] = 0;
  return Aligned;
}

} // namespace

std::vector<std::vector<Constants>>
findConstants(Facts &Analysis, const KernelUsage &Seen, unsigned CodeBytes) {
  // Each variant is another copy for nvcc to compile.
  constexpr unsigned AllCodeBytes = 128 * 1024;
  constexpr unsigned MostVariants = 8;
  // A larger value is a size, and a loop so long too much to unroll.
  constexpr int64_t LargestOption = 256;
  auto Arguments = program::integerArgumentsOf(Analysis);
  Influence Uses(Analysis, llvm::to_vector(llvm::make_second_range(Arguments)),
                 &Analysis.kernel().Body, /*ByControl=*/false);
  std::vector<std::string> Options;
  std::vector<std::string> All;
  for (auto [Name, Reach] :
       llvm::zip_equal(llvm::make_first_range(Arguments), Uses.reaches())) {
    std::set<int64_t> Values = valuesOf(Seen, Name);
    if (Values.empty())
      continue;
    bool IsSmall =
        *Values.begin() >= -LargestOption && *Values.rbegin() <= LargestOption;
    bool IsOption = Reach.ShapesArray || Reach.SelectsArm;
    if (IsOption && IsSmall)
      Options.push_back(Name);
    if ((IsOption || Reach.BoundsLoop || Reach.ScalesIndex) &&
        (IsSmall || !Reach.BoundsUnrolling))
      All.push_back(Name);
  }
  size_t Most =
      std::clamp(AllCodeBytes / std::max(CodeBytes, 1U), 1U, MostVariants);
  std::vector<std::vector<Constants>> Lists;
  for (const std::vector<std::string> *Wanted : {&Options, &All})
    if (auto Variants = variantsFor(Analysis, Seen, *Wanted, Most);
        !Variants.empty() && !llvm::is_contained(Lists, Variants))
      Lists.push_back(std::move(Variants));
  if (Constants Aligned = alignedPointersOf(Analysis, Seen); !Aligned.empty()) {
    if (!Lists.empty())
      for (Constants &Values : Lists.emplace_back(std::vector(Lists.back())))
        Values.insert(Aligned.begin(), Aligned.end());
    Lists.push_back({Aligned});
  }
  return Lists;
}

} // namespace ksplit::search
