// Names for a kernel's statements that survive edits outside it and its
// callees.
//
// "step+4" is the statement four lines below the opening brace of `step`, and
// "step+4/solve+2" one in the function that it calls. Of several with one
// name, the later ones end in "#2", "#3" and so on.
#ifndef KSPLIT_PLAN_STATEMENTNAMES_H
#define KSPLIT_PLAN_STATEMENTNAMES_H

#include "analysis/flow/Facts.h"

namespace ksplit::plan {

std::map<model::StatementId, std::string>
nameStatements(analysis::Facts &Analysis);

} // namespace ksplit::plan

#endif
