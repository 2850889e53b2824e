#include "search/mappings/MappingModel.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {

std::string MappingModel::describe(const program::Variant &Variant,
                                   const std::string &Gain) const {
  return llvm::formatv("a chain of {0} stage{1}, predicted {2}",
                       Variant.Stages.size(),
                       Variant.Stages.size() == 1 ? "" : "s", Gain);
}

const MappingModel &modelOf(plan::MappingKind Kind) {
  constexpr std::array Models = {
#define MAPPING(Kind, Name) modelOf##Kind,
#include "plan/Mappings.def"
  };
  return Models[static_cast<size_t>(Kind)]();
}

} // namespace ksplit::search
