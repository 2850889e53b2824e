// Striding costs next to nothing beside the launches of the other variants.
#include "search/mappings/MappingModel.h"

namespace ksplit::search {

const MappingModel &modelOfStrided() {
  static const MappingModel Model;
  return Model;
}

} // namespace ksplit::search
