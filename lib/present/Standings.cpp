#include "present/Standings.h"
#include "plan/Constants.h"
#include "search/mappings/MappingModel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
using llvm::formatv;
using search::Entrant;
namespace json = llvm::json;

static std::string describeCuts(const plan::NamedVariant &Variant) {
  return formatv("{0} of {1}",
                 search::modelOf(search::regroupingOf(Variant)).scheduleName(),
                 Variant.Settings.Stages.size());
}

static std::string describeSchedule(const plan::NamedPlan &Plan) {
  if (Plan.Variants.size() == 1 && !Plan.leavesOutArms())
    return Plan.Variants[0].Cuts.empty() ? "no cut"
                                         : describeCuts(Plan.Variants[0]);
  std::string Text = formatv("dispatch of {0}", Plan.Variants.size());
  for (auto [Index, Variant] : llvm::enumerate(Plan.Variants))
    if (!Variant.Cuts.empty())
      Text += formatv("; variant {0} as {1}", Index + 1, describeCuts(Variant));
  return Text;
}

std::string describePlan(const plan::NamedPlan &Plan) {
  std::vector<std::string> Parts = {describeSchedule(Plan)};
  auto Add = [&](bool Applies, const std::string &Part) {
    if (Applies && !llvm::is_contained(Parts, Part))
      Parts.push_back(Part);
  };
  for (const plan::NamedVariant &Variant : Plan.Variants) {
    const auto &Settings = Variant.Settings;
    Add(!Variant.Assumes.Constants.empty(),
        "for " + plan::describe(Variant.Assumes.Constants));
    Add(Variant.hasTeam(), formatv("teams of {0} at {1}", Settings.Team.Lanes,
                                   llvm::join(Settings.Team.Loops, ", ")));
    Add(!Settings.Team.Arrays.empty(),
        "common arrays at " + llvm::join(Settings.Team.Arrays, ", "));
    Add(Settings.Team.ListBytes != 0,
        formatv("lists of {0} B", Settings.Team.ListBytes));
    for (const plan::NamedCut &Cut : Variant.Cuts)
      Add(!Cut.Order.Keys.empty(),
          "by " + llvm::join(Cut.Order.Keys, " and ") +
              (Cut.Order.IsLocal
                   ? " among neighbours"
                   : " in " + std::to_string(Cut.Order.Bins) + " bins"));
    for (const std::string &Loop : Settings.Rolled)
      Add(true, "no unrolling at " + Loop);
    Add(!Settings.Outlined.empty(),
        "no inlining at " + llvm::join(Settings.Outlined, ", "));
    Add(!Settings.StaticTables.empty(),
        "static " + llvm::join(Settings.StaticTables, ", "));
    Add(!Settings.Copied.empty(),
        "copies of " + llvm::join(Settings.Copied, ", "));
    Add(!Settings.Unrolled.empty(),
        "unrolling at " + llvm::join(Settings.Unrolled, ", "));
    Add(Settings.Rounds, formatv("{0} rounds", Settings.Rounds));
    Add(Settings.BatchBlocks,
        formatv("batches of {0} blocks", Settings.BatchBlocks));
  }
  for (auto [Index, Stage] : llvm::enumerate(Plan.stageSettings())) {
    std::string Text = Plan.stageSettings().size() == 1
                           ? ""
                           : formatv("stage {0}", Index + 1).str();
    if (Stage.Registers)
      Text += formatv(" at most {0} registers", Stage.Registers);
    if (Stage.Block)
      Text += formatv(" in blocks of {0}", Stage.Block);
    if (Stage.SpillThreads)
      Text += ", spilling to shared memory";
    Add(Stage != plan::StageSettings(), llvm::StringRef(Text).ltrim().str());
  }
  return llvm::join(Parts, "; ");
}

plan::StoredPlan withPlanOf(const Entrant *Winner, plan::StoredPlan Entry) {
  if (Winner && Winner->Measured) {
    Entry.Plan = Winner->Plan;
    unsigned Least = Winner->Measured->LeastThreads;
    Entry.Plan.LeastThreads = Entry.Plan.mostSmallThreads() ? 0 : Least;
    for (plan::NamedVariant &Variant : Entry.Plan.Variants)
      if (unsigned &Most = Variant.Assumes.MostThreads) {
        Variant.Assumes.LeastThreads = Least;
        Most = Winner->Measured->crossoverWithin(Most);
      }
    Entry.Measured = Winner->Measured->Total;
    Entry.Measured->Of = plan::checksumOf(Entry.Plan);
  }
  return Entry;
}

void printStandings(llvm::raw_ostream &Out, const plan::StoredPlan &Entry,
                    const search::Tuner &Done, std::optional<double> Share) {
  constexpr double Loss = 0.98;
  Out << Entry.Kernel;
  const Entrant *Winner = Done.choice();
  const Entrant *Any = Done.best(false) ? Done.best(false) : Done.best(true);
  if (!Any || !Any->Measured) {
    Out << ": nothing was measured\n";
    return;
  }
  const plan::Measurement &Whole = Any->Measured->Total;
  Out << formatv(Any->Measured->HasSeveralSizes
                     ? ", the mean of launches of several sizes on {1}, the "
                       "longest with {0} threads"
                     : ", {0} threads on {1}",
                 Whole.Threads, Whole.Device)
      << (Share
              ? formatv(", {0:F0}% of the kernels' time\n", 100 * *Share).str()
              : "\n")
      << formatv("  {0,-13}{1,10:F4} ms{2}\n", "original",
                 Whole.OriginalMilliseconds, Winner ? "" : "  (chosen)");
  for (bool Uncut : {true, false})
    if (const Entrant *Rival = Done.best(Uncut); Rival && Rival->Measured)
      Out << formatv("  {0,-13}{1,10:F4} ms  {2:F2}x  spread {3:F1}%  {4}{5}\n",
                     Uncut ? "best setting" : "best split",
                     Whole.OriginalMilliseconds / Rival->gain(), Rival->gain(),
                     100 * Rival->Measured->Spread, describePlan(Rival->Plan),
                     Rival == Winner ? "  (chosen)" : "");
  if (!Winner || !Winner->Measured)
    return;
  unsigned Most =
      withPlanOf(Winner, Entry).Plan.Variants.front().Assumes.MostThreads;
  Out << formatv("  runs from {0}{1} threads for each multiprocessor\n",
                 Winner->Measured->LeastThreads,
                 Most ? " to " + std::to_string(Most) : "");
  if (Winner->Measured->LeastGain < Loss)
    Out << formatv(
        "  note: the gain depends on the data, and one launch ran at "
        "{0:F2}x; `split --adaptive` avoids that\n",
        Winner->Measured->LeastGain);
}

static json::Value toJson(const plan::StoredPlan &Entry, const Entrant *One) {
  if (!One)
    return nullptr;
  json::Object Keys{{"description", describePlan(One->Plan)},
                    {"round", One->Round},
                    {"fault", One->IsFaulty},
                    {"failure", json::fixUTF8(One->Failure)}};
  if (One->Plan == One->Base->Plan && One->Base->PredictedGain)
    Keys["predictedSpeedup"] = *One->Base->PredictedGain;
  if (!One->Measured)
    return Keys;
  Keys["speedUp"] = One->gain();
  Keys["spread"] = One->Measured->Spread;
  Keys["originalMilliseconds"] = One->Measured->Total.OriginalMilliseconds;
  Keys["stageMilliseconds"] = One->Measured->StageMilliseconds;
  Keys["threads"] = One->Measured->Total.Threads;
  Keys["planFile"] =
      json::fixUTF8(plan::printPlanFile({"", {withPlanOf(One, Entry)}}));
  return Keys;
}

json::Value toJson(const plan::StoredPlan &Entry, const search::Tuner &Done,
                   std::optional<double> Share) {
  json::Array Candidates;
  for (const Entrant &Rival : Done.entrants())
    Candidates.push_back(toJson(Entry, &Rival));
  return json::Object{{"name", Entry.Kernel},
                      {"share", Share},
                      {"bestSetting", toJson(Entry, Done.best(true))},
                      {"bestSplit", toJson(Entry, Done.best(false))},
                      {"chosen", toJson(Entry, Done.choice())},
                      {"candidates", std::move(Candidates)}};
}

} // namespace ksplit::present
