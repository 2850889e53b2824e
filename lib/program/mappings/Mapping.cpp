#include "program/mappings/Mapping.h"

namespace ksplit::program {

static constexpr std::array AllRules = {
#define MAPPING(Kind, Name) rulesOf##Kind,
#include "plan/Mappings.def"
};

const Mapping &mappingOf(plan::MappingKind Kind) {
  return AllRules[static_cast<size_t>(Kind)]();
}

plan::MappingKind chooseMapping(const Variant &Owner, const Stage &Asked) {
  const auto *Taker = llvm::find_if(
      AllRules, [&](auto Rules) { return Rules().takes(Owner, Asked); });
  assert(Taker != AllRules.end() && "the last mapping takes any stage");
  return static_cast<plan::MappingKind>(Taker - AllRules.begin());
}

} // namespace ksplit::program
