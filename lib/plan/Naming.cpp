#include "plan/Naming.h"
#include "plan/PlanYaml.h"
#include "plan/StatementNames.h"

namespace ksplit::plan {

/// \p Translate takes a statement, and its path in the plan file's entry.
template <typename To, typename From, typename Translator>
static BasicPlan<To> translate(const BasicPlan<From> &Source,
                               const Translator &Translate) {
  auto TranslateAll = [&](const From &Statements, const std::string &Path) {
    To All;
    for (auto [Index, Statement] : llvm::enumerate(Statements))
      All.insert(All.end(),
                 Translate(Statement, Path + "/" + std::to_string(Index)));
    return All;
  };
  BasicPlan<To> Result{
      {}, Source.IsSelectedOnDevice, Source.LeastThreads, Source.Limits};
  for (const auto &[Assumes, Cuts, Settings] : Source.Variants) {
    std::string Path = "variants/" + std::to_string(Result.Variants.size());
    BasicVariant<To> &Copy = Result.Variants.emplace_back();
    Copy.Assumes = {TranslateAll(Assumes.LeftOut, Path + "/without"),
                    Assumes.LeastThreads, Assumes.Constants,
                    Assumes.MostThreads};
    for (const BasicCut<From> &Cut : Cuts) {
      std::string Own = Path + "/cuts/" + std::to_string(Copy.Cuts.size());
      Copy.Cuts.push_back({Translate(Cut.At, Own), Cut.IsAfter,
                           TranslateAll(Cut.Outputs, Own + "/outputs"),
                           Cut.Every, Cut.Regrouping, Cut.Order});
    }
    Copy.Settings = {TranslateAll(Settings.Rolled, Path + "/rolled"),
                     TranslateAll(Settings.Outlined, Path + "/noinline"),
                     TranslateAll(Settings.Moved, Path + "/scratch"),
                     Settings.Rounds,
                     Settings.BatchBlocks,
                     Settings.Stages,
                     TranslateAll(Settings.Unrolled, Path + "/unrolled"),
                     Settings.StaticTables,
                     Settings.Copied};
    Copy.Settings.Team = {
        Settings.Team.Lanes,
        TranslateAll(Settings.Team.Loops, Path + "/team/loops"),
        Settings.Team.LeastIterations,
        TranslateAll(Settings.Team.Arrays, Path + "/team/arrays"),
        Settings.Team.ListBytes};
  }
  return Result;
}

NamedPlan namePlan(analysis::Facts &Analysis, const Plan &Source) {
  std::map<model::StatementId, std::string> ById = nameStatements(Analysis);
  return translate<Names>(
      Source,
      [&](model::StatementId Id, const std::string &) { return ById[Id]; });
}

llvm::Expected<Plan> resolvePlan(analysis::Facts &Analysis,
                                 const NamedPlan &Source, Blame Key) {
  std::map<std::string, model::StatementId> ByName;
  for (const auto &[Id, Name] : nameStatements(Analysis))
    ByName[Name] = Id;
  std::optional<std::pair<std::string, std::string>> Missing;
  Plan Resolved = translate<StatementIds>(
      Source, [&](const std::string &Name, const std::string &Path) {
        if (!ByName.contains(Name) && !Missing)
          Missing = {Path, Name};
        return ByName[Name];
      });
  if (Missing)
    return blame(
        Key, Missing->first,
        fail(Problem::Plan, "it has no statement '" + Missing->second + "'"));
  return Resolved;
}

void dump(llvm::raw_ostream &Out, analysis::Facts &Analysis,
          const Plan &Shown) {
  NamedPlan Named = namePlan(Analysis, Shown);
  llvm::yaml::Output Writer(Out);
  Writer << Named;
}

} // namespace ksplit::plan
