// The compiler moves out of a loop what each iteration would work out alike. A
// stage that runs one iteration has to work it out each time.
#ifndef KSPLIT_SEARCH_COST_INVARIANTS_H
#define KSPLIT_SEARCH_COST_INVARIANTS_H

#include "analysis/flow/Facts.h"
#include "plan/Plan.h"

namespace ksplit::search {

/// Such statements of \p Loop and of its callees. Good only for costs.
plan::StatementIds invariantsOf(analysis::Facts &Analysis,
                                const model::Statement &Loop);

} // namespace ksplit::search

#endif
