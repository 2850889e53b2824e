// Liveness, and the statements that some results depend on.
//
// A place is live at a point if a kept statement may read it from there before
// it is overwritten. A statement is kept if it is required, writes a live
// place, decides whether a kept one runs, or declares a constant or a type that
// a kept one names. With every statement required, this is plain liveness.
#ifndef KSPLIT_ANALYSIS_FLOW_SLICE_H
#define KSPLIT_ANALYSIS_FLOW_SLICE_H

#include "analysis/flow/Flow.h"
#include "llvm/ADT/DenseSet.h"

namespace ksplit::analysis {

struct Slice {
  llvm::DenseSet<const Node *> Kept;
  llvm::DenseSet<model::VariableId> Mentioned;
  PlaceSet LiveIn;
};

struct SliceRequest {
  /// Asked of Code, and of jumps that leave the root.
  llvm::function_ref<bool(const Node &)> IsRequired;
  PlaceSet LiveOut;
  /// Called for each kept Code with what is live after it, last one first.
  llvm::function_ref<void(const Node &, const PlaceSet &)> Observe;
};

Slice slice(const model::Kernel &Kernel, const Node &Root,
            const SliceRequest &Request);

/// The registers that the locals among \p Live fill.
unsigned registersFor(const model::Kernel &Kernel, const PlaceSet &Live);

/// The effects of all of \p Root, on the paths that reach its end.
Effects summarize(const model::Kernel &Kernel, const Node &Root);

} // namespace ksplit::analysis

#endif
