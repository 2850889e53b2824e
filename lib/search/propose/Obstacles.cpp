#include "search/propose/Obstacles.h"
#include "analysis/flow/Slice.h"
#include "search/cost/Scenarios.h"
#include "search/propose/Dispatch.h"

namespace ksplit::search {
using namespace analysis;

static bool setsTheRegisters(Facts &Analysis, const Arm &Taken) {
  Node Block;
  for (const model::Statement *Part : Taken.Statements)
    Block.Children.push_back(Analysis.flowOf(*Part));
  return 2 * summarize(Analysis.kernel(), Block).InnerRegisters >
         Analysis.effects().InnerRegisters;
}

std::optional<Diagnostic> findKeptArm(const Subject &Kernel) {
  toolchain::Occupancy Resident = Kernel.Model.occupancy(Kernel.Compiled);
  if (Kernel.kernel().Obstacle || Resident.Fraction >= 0.5 ||
      Resident.LimitedBy != toolchain::Limit::Registers)
    return std::nullopt;
  Facts &Analysis = *Kernel.Analysis;
  Overlap Aliases(Analysis, Kernel.Launches.Same);
  std::vector<Arm> Arms = findBranches(
      Analysis,
      [&](const UniformLoad &Load) {
        return program::staysTheSame(Analysis, Aliases, Load, nullptr);
      },
      /*WithObstacles=*/true);
  // So many may be heavy together.
  constexpr size_t Several = 3;
  std::vector<Diagnostic> Lighter;
  for (const Arm &Taken : Arms) {
    if (!isSizeable(Analysis, Taken))
      continue;
    std::string Why = Taken.Met.Obstacle;
    if (CallSet Expanded; Why.empty())
      Why = whyKept(Analysis, Taken, Expanded).value_or(Diagnostic()).Message;
    const model::Statement *First = Taken.Statements.front();
    if (First->Id != Taken.First)
      First = &First->Children.front();
    if (Why.empty())
      continue;
    Diagnostic Kept{First->Where, Problem::Unsupported, Why, ""};
    if (setsTheRegisters(Analysis, Taken))
      return Kept;
    Lighter.push_back(std::move(Kept));
  }
  return Lighter.size() >= Several ? std::optional(Lighter.back())
                                   : std::nullopt;
}

} // namespace ksplit::search
