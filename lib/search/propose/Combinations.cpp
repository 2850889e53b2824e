#include "search/propose/Combinations.h"
#include "search/Assumed.h"

namespace ksplit::search {
using plan::NamedPlan;
using Settings = plan::BasicSettings<plan::Names>;

constexpr std::array Edits = {&Settings::Rolled, &Settings::Outlined,
                              &Settings::Unrolled, &Settings::StaticTables,
                              &Settings::Copied};

bool hasEdits(const NamedPlan &Plan) {
  return llvm::any_of(Plan.Variants, [](const plan::NamedVariant &Variant) {
    return llvm::any_of(
        Edits, [&](auto Edit) { return !(Variant.Settings.*Edit).empty(); });
  });
}

static NamedPlan withChangesOf(NamedPlan Base, const NamedPlan &Added) {
  if (Added.hasConstants()) {
    std::vector<plan::Constants> Assumed;
    for (const plan::NamedVariant &Variant : Added.Variants)
      Assumed.push_back(Variant.Assumes.Constants);
    return withConstants(std::move(Base), Assumed);
  }
  for (plan::NamedVariant &Variant : Base.Variants)
    for (auto Edit : Edits)
      for (const std::string &Name : Added.Variants.front().Settings.*Edit)
        if (!llvm::is_contained(Variant.Settings.*Edit, Name))
          (Variant.Settings.*Edit).push_back(Name);
  return Base;
}

std::vector<NamedPlan> combinationsOf(llvm::ArrayRef<MeasuredPlan> Parts) {
  constexpr double NoLoss = 0.97;
  constexpr double ClearGain = 1.03;
  std::vector<NamedPlan> Plans;
  for (double Least : {NoLoss, ClearGain}) {
    NamedPlan Joined;
    size_t Count = 0;
    for (const auto &[Plan, Gain] : Parts)
      // An edit that changed nothing in the whole kernel will not in a stage.
      if (Gain >= (Plan.isUncut() ? ClearGain : Least))
        Joined = Count++ == 0 ? Plan : withChangesOf(Joined, Plan);
    if (Count > 1 && !llvm::is_contained(Plans, Joined))
      Plans.push_back(std::move(Joined));
  }
  return Plans;
}

} // namespace ksplit::search
