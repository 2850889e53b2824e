// Threads leave their keys at a cut, and resume in the order of those.
#include "program/cuts/Safety.h"
#include "program/mappings/Mapping.h"

namespace ksplit::program {
namespace {

class SortedRules : public Mapping {
public:
  bool takes(const Variant &, const Stage &Asked) const override {
    return Asked.Regrouping == plan::MappingKind::Sorted;
  }

  llvm::Error check(const model::Kernel &, const Variant &Owner,
                    const Stage &Asked) const override {
    auto Refuse = [&](const char *Why, const char *Remedy) {
      return fail({Asked.From, Problem::Sort,
                   std::string("threads cannot be sorted here, as ") + Why,
                   Remedy});
    };
    if (Asked.Keys.empty() || Asked.Keys.size() > plan::Order::MostKeys)
      return Refuse("a sort takes one key or two",
                    "write 'ksplit: sort FIRST, SECOND'");
    if (!Asked.Within.empty() || Asked.Finishes)
      return Refuse("the cut is in a loop", "sort before the loop");
    // Only the first stage, which all threads run, then leaves keys.
    if (Asked.Number != 1 || Owner.RegroupedCuts.size() != 1)
      return Refuse("a sort must be the first cut, and the only one that "
                    "regroups threads",
                    "take out the other cut");
    if (needsNeighbours(Asked, model::Collective | model::Transient))
      return Refuse("the code after the cut uses barriers, warp intrinsics or "
                    "shared memory",
                    "keep those in a kernel of their own");
    if (needsItsBlock(Asked))
      return Refuse("a callee reads the thread's or the block's index",
                    "pass the index as an argument");
    if (!Owner.Moved.empty() ||
        llvm::any_of(Owner.Loops, std::mem_fn(&Loop::Slice)))
      return Refuse("it has a sliced loop, or arrays in scratch", "");
    return llvm::Error::success();
  }

  unsigned usualBlock(const Stage &) const override { return 128; }
  /// A thread's position in its batch has 32 bits.
  unsigned mostBatchBlocks() const override { return 1 << 20; }
  bool findsItsThreads() const override { return true; }
  unsigned frameBytes() const override { return 16; }
};

} // namespace

const Mapping &rulesOfSorted() {
  static const SortedRules Rules;
  return Rules;
}

} // namespace ksplit::program
