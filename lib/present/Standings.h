// What `tune` found for one kernel.
#ifndef KSPLIT_PRESENT_STANDINGS_H
#define KSPLIT_PRESENT_STANDINGS_H

#include "search/Tuner.h"

namespace ksplit::present {

/// "3 stages with queues; stage 2 capped at 128 registers".
std::string describeCandidate(const search::Candidate &Tried);
void printStandings(llvm::raw_ostream &Out, const search::Tuner &Done);

} // namespace ksplit::present

#endif
