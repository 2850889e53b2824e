// What the report says of static tables and unrolled loops.
#ifndef KSPLIT_PRESENT_EDITREPORT_H
#define KSPLIT_PRESENT_EDITREPORT_H

#include "search/Decision.h"

namespace ksplit::present {

/// The verdict on a plan with edits and no cut.
std::string describeEdits(const search::Decision &Verdict);

/// A line for each kind of edit that the plan has.
void printEdits(llvm::raw_ostream &Out, const search::Decision &Verdict);

} // namespace ksplit::present

#endif
