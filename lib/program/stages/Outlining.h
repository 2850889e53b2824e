// Calls that a stage makes as if their callees were __noinline__.
#ifndef KSPLIT_PROGRAM_STAGES_OUTLINING_H
#define KSPLIT_PROGRAM_STAGES_OUTLINING_H

#include "analysis/flow/Facts.h"

namespace ksplit::program {

/// The one call of each of \p Statements. Fails if that could change a result.
llvm::Expected<analysis::CallSet>
findOutlined(analysis::Facts &Analysis,
             const std::set<model::StatementId> &Statements);

} // namespace ksplit::program

#endif
