// A stage in the user's own blocks is what the cost model is made for.
#include "search/mappings/MappingModel.h"

namespace ksplit::search {

const MappingModel &modelOfGrid() {
  static const MappingModel Model;
  return Model;
}

} // namespace ksplit::search
