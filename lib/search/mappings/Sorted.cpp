// A sort pays by the data alone, and a wrong key costs about a fifth. So it is
// taken only by a marker or by measurement.
#include "search/mappings/MappingModel.h"
#include "search/mappings/SortKeys.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {
namespace {

class SortedModel : public MappingModel {
public:
  bool gainsByData() const override { return true; }
  bool isPredictable() const override { return false; }

  std::vector<plan::Cut>
  proposeOrders(analysis::Facts &Analysis) const override {
    return findSorts(Analysis);
  }

  llvm::StringRef scheduleName() const override { return "sort"; }

  std::string describe(const program::Variant &Variant,
                       const std::string &Gain) const override {
    for (const program::Stage &Stage : Variant.Stages)
      if (Stage.Mapping == plan::MappingKind::Sorted)
        return llvm::formatv("{0} stages, with the threads sorted by {1}",
                             Variant.Stages.size(),
                             llvm::join(Stage.Order.Keys, " and "));
    // Nothing that has an effect follows the cut.
    return MappingModel::describe(Variant, Gain);
  }
};

} // namespace

const MappingModel &modelOfSorted() {
  static const SortedModel Model;
  return Model;
}

} // namespace ksplit::search
