// Each of the user's threads is the same thread of the stage.
#include "program/mappings/Mapping.h"

namespace ksplit::program {
namespace {

class GridRules : public Mapping {
public:
  bool takes(const Variant &, const Stage &) const override { return true; }
};

} // namespace

const Mapping &rulesOfGrid() {
  static const GridRules Rules;
  return Rules;
}

} // namespace ksplit::program
