#include "present/Standings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
using llvm::formatv;
using plan::StoredSchedule;
using search::Entrant;
namespace json = llvm::json;

static std::string describeSchedule(const plan::Layout &Shape) {
  if (Shape.isUncut())
    return "no cut";
  const char *Name = Shape.Schedule == StoredSchedule::Chain   ? "chain"
                     : Shape.Schedule == StoredSchedule::Queue ? "queues"
                                                               : "dispatch";
  return Shape.Stages.empty()
             ? Name
             : formatv("{0} of {1}", Name, Shape.Stages.size()).str();
}

std::string describeLayout(const plan::Layout &Shape) {
  std::string Text = describeSchedule(Shape);
  for (const std::string &Each : Shape.Rolled)
    Text += "; no unrolling at " + Each;
  if (!Shape.Outlined.empty())
    Text += "; no inlining at " + llvm::join(Shape.Outlined, ", ");
  if (Shape.Rounds)
    Text += formatv("; {0} rounds", Shape.Rounds);
  if (Shape.BatchBlocks)
    Text += formatv("; batches of {0} blocks", Shape.BatchBlocks);
  for (auto [Index, Each] : llvm::enumerate(Shape.Stages)) {
    if (Each == plan::StoredStage())
      continue;
    Text += Shape.isUncut() ? ";" : formatv("; stage {0}", Index + 1).str();
    if (Each.Registers)
      Text += formatv(" at most {0} registers", Each.Registers);
    if (Each.Block)
      Text += formatv(" in blocks of {0}", Each.Block);
    if (Each.SpillThreads)
      Text += ", spilling to shared memory";
  }
  return Text;
}

plan::StoredPlan withPlanOf(const Entrant *Chosen, plan::StoredPlan Entry) {
  if (Chosen && Chosen->Measured) {
    Entry.Shape = Chosen->Shape;
    Entry.LeastThreads = Chosen->Measured->LeastThreads;
    Entry.Measured = Chosen->Measured->Total;
  }
  return Entry;
}

void printStandings(llvm::raw_ostream &Out, const plan::StoredPlan &Entry,
                    const search::Tuner &Done) {
  constexpr double Loss = 0.98;
  Out << Entry.Kernel;
  const Entrant *Chosen = Done.choice();
  const Entrant *Any = Done.best(false) ? Done.best(false) : Done.best(true);
  if (!Any || !Any->Measured) {
    Out << ": nothing was measured\n";
    return;
  }
  const plan::Measurement &Whole = Any->Measured->Total;
  Out << formatv(", {0} threads on {1}\n", Whole.Threads, Whole.Device)
      << formatv("  {0,-13}{1,10:F4} ms{2}\n", "original",
                 Whole.OriginalMilliseconds, Chosen ? "" : "  (chosen)");
  for (bool Uncut : {true, false})
    if (const Entrant *Each = Done.best(Uncut); Each && Each->Measured)
      Out << formatv("  {0,-13}{1,10:F4} ms  {2:F2}x  spread {3:F1}%  {4}{5}\n",
                     Uncut ? "best setting" : "best split",
                     Whole.OriginalMilliseconds / Each->gain(), Each->gain(),
                     100 * Each->Measured->Spread, describeLayout(Each->Shape),
                     Each == Chosen ? "  (chosen)" : "");
  if (!Chosen || !Chosen->Measured)
    return;
  Out << formatv("  runs from {0} threads for each multiprocessor\n",
                 Chosen->Measured->LeastThreads);
  if (Chosen->Measured->LeastGain < Loss)
    Out << formatv(
        "  note: the gain depends on the data, and one launch ran at "
        "{0:F2}x; `split --adaptive` avoids that\n",
        Chosen->Measured->LeastGain);
}

static json::Value toJson(const plan::StoredPlan &Entry, const Entrant *One) {
  if (!One)
    return nullptr;
  json::Object Made{{"description", describeLayout(One->Shape)},
                    {"round", One->Round},
                    {"fault", One->IsFaulty},
                    {"failure", json::fixUTF8(One->Failure)}};
  if (One->Shape == One->Base->Shape && std::isfinite(One->Base->PredictedGain))
    Made["predictedSpeedup"] = One->Base->PredictedGain;
  if (!One->Measured)
    return Made;
  Made["speedUp"] = One->gain();
  Made["spread"] = One->Measured->Spread;
  Made["originalMilliseconds"] = One->Measured->Total.OriginalMilliseconds;
  Made["stageMilliseconds"] = One->Measured->StageMilliseconds;
  Made["threads"] = One->Measured->Total.Threads;
  Made["planFile"] =
      json::fixUTF8(plan::printPlanFile({"", {withPlanOf(One, Entry)}}));
  return Made;
}

json::Value toJson(const plan::StoredPlan &Entry, const search::Tuner &Done) {
  json::Array Candidates;
  for (const Entrant &Each : Done.entrants())
    Candidates.push_back(toJson(Entry, &Each));
  return json::Object{{"name", Entry.Kernel},
                      {"bestSetting", toJson(Entry, Done.best(true))},
                      {"bestSplit", toJson(Entry, Done.best(false))},
                      {"chosen", toJson(Entry, Done.choice())},
                      {"candidates", std::move(Candidates)}};
}

} // namespace ksplit::present
