// The points of a kernel at which a cut is worth trying.
#ifndef KSPLIT_SEARCH_PROPOSE_SURVEY_H
#define KSPLIT_SEARCH_PROPOSE_SURVEY_H

#include "analysis/flow/Facts.h"
#include "plan/Plan.h"

namespace ksplit::search {

/// The kernel without the \p Dead statements, and with its heavy calls
/// expanded.
analysis::Node flowToSurvey(analysis::Facts &Analysis,
                            const plan::StatementIds &Dead);

struct Survey {
  /// Where least is live, in each slice of the work, and the tops of loops.
  std::vector<model::StatementId> Points;
  /// Where threads start or cease to work together.
  std::vector<model::StatementId> Borders;
  /// Before and after the longest of the kernel's own statements.
  std::vector<model::StatementId> Phases;
  /// Those that hold points.
  std::vector<const analysis::Node *> Blocks;
};

/// \p Latency is that of all of \p Root.
Survey survey(const analysis::Facts &Analysis, const analysis::Node &Root,
              double Latency);

} // namespace ksplit::search

#endif
