// What a callee may read and write, in a few expressions that can stand for its
// statements. A summary is worked out from one copy of the callee, and holds
// for any arguments:
//
//   void mix(int *state, int key) {    outcome = f(state, key, state[?],
//     for (int k = 0; k < 8; ++k)                  table[?]);
//       state[k] ^= table[key + k];    state[?] = outcome;
//   }
//
// It may claim more than the callee does, and never less. A callee has none if
// an analysis must see the order of its statements: if it synchronizes, polls,
// may spin or does something unknown.
#ifndef KSPLIT_FRONTEND_INLINE_SUMMARY_H
#define KSPLIT_FRONTEND_INLINE_SUMMARY_H

#include "model/Kernel.h"

namespace ksplit::frontend {

class CallSummary {
public:
  /// Of the call \p Copy, whose arguments are in \p Parameters before its Body
  /// runs. \p CarryFlag outlives the call, wherever it was first needed.
  static std::optional<CallSummary>
  of(const model::Kernel &Kernel, model::CallId Copy,
     llvm::ArrayRef<model::VariableId> Parameters, model::VariableId CarryFlag);

  model::CallId copy() const { return Copy; }

  /// For another call. \p AddTemporary makes a variable of a pointer's size.
  model::Expression
  codeFor(llvm::ArrayRef<model::VariableId> Parameters,
          model::VariableId Result,
          llvm::function_ref<model::VariableId()> AddTemporary) const;

private:
  class Builder;

  /// The memory that Depth loads lead to from a variable, or from any address
  /// if Root is None.
  struct Region {
    model::VariableId Root = model::None;
    unsigned Depth = 0;

    /// What an address that is loaded from here points into. The deepest region
    /// includes all that lies beyond it.
    Region deeper() const { return {Root, std::min(Depth + 1, 3U)}; }
    auto operator<=>(const Region &) const = default;
  };
  using Regions = std::set<Region>;

  struct Write {
    /// Where the stored values may point.
    Regions Pointees;
    bool StoresConstant = false;
  };

  model::CallId Copy = 0;
  /// The copy's parameters, and then its result.
  std::vector<model::VariableId> Interface;
  /// Each with MakesPointer, if one of its loads has that.
  std::map<Region, model::Traits> Reads;
  std::map<Region, Write> Writes;
  std::set<unsigned> Builtins;
  model::Traits Does = 0;
};

} // namespace ksplit::frontend

#endif
