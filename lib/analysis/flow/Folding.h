// The compiler folds an approximate function of a constant exactly, so with
// another last bit than the GPU gives. A stage holds only some paths through a
// branch or a loop, and may see a constant where the whole kernel does not.
#ifndef KSPLIT_ANALYSIS_FLOW_FOLDING_H
#define KSPLIT_ANALYSIS_FLOW_FOLDING_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// The places that \p Merge writes and that are constants on some path through
/// it. Empty unless an approximate call may then have constant arguments.
PlaceSet findExposedConstants(Facts &Analysis, const model::Statement &Merge);

/// True if constants alone may end \p Loop, so that it can be unrolled in full.
bool endsByConstants(Facts &Analysis, const model::Statement &Loop);

/// True if any approximate call of the kernel may have constant arguments.
bool mayFoldConstants(Facts &Analysis);

/// Local arrays, each with the loop after which it is concealed.
using Concealments = std::set<std::pair<model::StatementId, model::PlaceId>>;

struct AssumedFolding {
  /// The original fills these in loops of unknown length, and so knows none of
  /// their elements.
  Concealments Needed;
  /// Where an approximate call may get a constant argument all the same.
  std::optional<Location> Folded;
};

/// For a copy in which these \p Arguments are constants. \p Runs says of a loop
/// that it then has an iteration.
AssumedFolding
findFoldingBy(Facts &Analysis,
              const std::map<model::PlaceId, int64_t> &Arguments,
              llvm::function_ref<bool(const model::Statement &)> Runs);

/// True if what is read from \p Arrays at a constant index may make the
/// arguments of an approximate call constants.
bool mayFoldElements(Facts &Analysis,
                     const std::set<model::VariableId> &Arrays);

} // namespace ksplit::analysis

#endif
