#include "plan/Plan.h"
#include "llvm/ADT/StringRef.h"

namespace ksplit::plan {

llvm::StringRef nameOf(MappingKind Kind) {
  constexpr std::array Spellings = {
#define MAPPING(Kind, Name) Name,
#include "plan/Mappings.def"
  };
  return Spellings[static_cast<size_t>(Kind)];
}

} // namespace ksplit::plan
