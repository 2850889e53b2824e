// Another block changes only the occupancy, which the cost model works out.
#include "search/mappings/MappingModel.h"

namespace ksplit::search {

const MappingModel &modelOfBlocks() {
  static const MappingModel Model;
  return Model;
}

} // namespace ksplit::search
