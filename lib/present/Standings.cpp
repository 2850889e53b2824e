#include "present/Standings.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
using llvm::formatv;
using search::Entrant;

std::string describeCandidate(const search::Candidate &Tried) {
  const plan::Split &Parts = Tried.Parts;
  bool IsUncut = Parts.Stages.size() == 1 && !Parts.isDispatch();
  std::string Text = IsUncut ? "no cut"
                             : formatv("{0} of {1}",
                                       Parts.isDispatch() ? "dispatch"
                                       : Parts.IsQueued   ? "queues"
                                                          : "chain",
                                       Parts.Stages.size())
                                   .str();
  for (const Location &Each : Parts.Rolled)
    Text += "; no unrolling at " + describe(Each);
  if (Tried.Wanted.Rounds)
    Text += formatv("; {0} rounds", Tried.Wanted.Rounds);
  for (auto [Index, Each] : llvm::enumerate(Parts.Stages)) {
    bool ShowsBlock = Each.BlockThreads && !Parts.IsQueued;
    if (!Each.RegisterCap && !ShowsBlock)
      continue;
    Text += IsUncut ? ";" : formatv("; stage {0}", Index + 1).str();
    if (Each.RegisterCap)
      Text += formatv(" at most {0} registers", Each.RegisterCap);
    if (ShowsBlock)
      Text += formatv(" in blocks of {0}", Each.BlockThreads);
  }
  return Text;
}

void printStandings(llvm::raw_ostream &Out, const search::Tuner &Done) {
  Out << Done.decision().kernel().DisplayName;
  const Entrant *Any = Done.best(false) ? Done.best(false) : Done.best(true);
  if (!Any || !Any->Measured) {
    Out << ": nothing was measured\n";
    return;
  }
  Out << formatv(", {0} threads on {1}\n", Any->Measured->Threads,
                 Any->Measured->Device)
      << formatv("  {0,-13}{1,10:F4} ms{2}\n", "original",
                 Any->Measured->OriginalMilliseconds,
                 Done.choice() ? "" : "  (chosen)");
  for (bool Uncut : {true, false})
    if (const Entrant *Each = Done.best(Uncut); Each && Each->Measured)
      Out << formatv("  {0,-13}{1,10:F4} ms  {2:F2}x  spread {3:F1}%  {4}{5}\n",
                     Uncut ? "best setting" : "best split",
                     Each->Measured->Milliseconds, Each->gain(),
                     100 * Each->Spread, describeCandidate(Each->Tried),
                     Each == Done.choice() ? "  (chosen)" : "");
}

} // namespace ksplit::present
