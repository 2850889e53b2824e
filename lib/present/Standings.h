// What `tune` found for one kernel.
#ifndef KSPLIT_PRESENT_STANDINGS_H
#define KSPLIT_PRESENT_STANDINGS_H

#include "search/propose/Tuner.h"
#include "llvm/Support/JSON.h"

namespace ksplit::present {

/// "chain of 3; stage 2 at most 128 registers".
std::string describePlan(const plan::NamedPlan &Plan);

/// The kernel's \p Entry, with the plan and the figures of \p Winner.
plan::StoredPlan withPlanOf(const search::Entrant *Winner,
                            plan::StoredPlan Entry);

/// \p Share is the kernel's, of the time of all in the program.
void printStandings(llvm::raw_ostream &Out, const plan::StoredPlan &Entry,
                    const search::Tuner &Done, std::optional<double> Share);
llvm::json::Value toJson(const plan::StoredPlan &Entry,
                         const search::Tuner &Done,
                         std::optional<double> Share);

} // namespace ksplit::present

#endif
