// Threads that work alone, in blocks of another size.
#include "program/mappings/Mapping.h"

namespace ksplit::program {
namespace {

class BlocksRules : public Mapping {
public:
  bool takes(const Variant &, const Stage &Asked) const override {
    return Asked.Settings.Block != 0;
  }
  /// A thread's position in its batch has 32 bits.
  unsigned mostBatchBlocks() const override { return 1 << 20; }
};

} // namespace

const Mapping &rulesOfBlocks() {
  static const BlocksRules Rules;
  return Rules;
}

} // namespace ksplit::program
