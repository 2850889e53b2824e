// A team pays only while the GPU is idle, which the model of occupancy does not
// see. cost/TeamCost.h predicts it.
#include "search/mappings/MappingModel.h"

namespace ksplit::search {
namespace {

class TeamModel : public MappingModel {
public:
  bool isPredictable() const override { return false; }
};

} // namespace

const MappingModel &modelOfTeam() {
  static const TeamModel Model;
  return Model;
}

} // namespace ksplit::search
