// What `ksplit report` prints, and the summary that `ksplit split` prints.
#ifndef KSPLIT_PRESENT_REPORT_H
#define KSPLIT_PRESENT_REPORT_H

#include "search/Planner.h"
#include "llvm/Support/JSON.h"

namespace ksplit::present {

void printReport(llvm::raw_ostream &Out, const search::Decisions &Outcome);
void printKernel(llvm::raw_ostream &Out, const search::Decision &Verdict);
/// The kernels with no model. Those of libraries share one line.
std::vector<std::string> describeOthers(const search::Decisions &Outcome);
/// What is done with the kernel, in a line.
std::string verdict(const search::Decision &Verdict);
/// For a heavy kernel that is left alone. Empty for any other.
std::string nextStep(const search::Decision &Verdict);
/// One line for each kernel, or only for those that are split.
void printSummary(llvm::raw_ostream &Out, const search::Decisions &Outcome,
                  bool OfAll = true);
/// For a decision with a Best: whether its prediction had to guess at the data.
bool dependsOnData(const search::Decision &Verdict);
/// The format is described in docs/commands.md.
llvm::json::Value toJson(const search::Decisions &Outcome);

} // namespace ksplit::present

#endif
