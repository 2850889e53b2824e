// What Folding.h warns of, where arguments are made constants.
#ifndef KSPLIT_ANALYSIS_FLOW_ASSUMEDFOLDING_H
#define KSPLIT_ANALYSIS_FLOW_ASSUMEDFOLDING_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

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

} // namespace ksplit::analysis

#endif
