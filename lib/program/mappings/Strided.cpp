// One wave of blocks strides over the user's grid, so that a stage that the
// device does not select ends at once.
#include "program/cuts/Safety.h"
#include "program/mappings/Mapping.h"

namespace ksplit::program {
namespace {

class StridedRules : public Mapping {
public:
  bool takes(const Variant &Owner, const Stage &Asked) const override {
    return !Owner.Guard.isTrue() && !needsItsBlock(Asked);
  }
};

} // namespace

const Mapping &rulesOfStrided() {
  static const StridedRules Rules;
  return Rules;
}

} // namespace ksplit::program
