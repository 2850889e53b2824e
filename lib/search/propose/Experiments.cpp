#include "search/propose/Experiments.h"
#include "search/Assumed.h"
#include "search/mappings/MappingModel.h"
#include "search/propose/Constants.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {

const KernelUsage *usageOf(const Wishes &Asked, const Subject &Kernel) {
  if (!Asked.Seen)
    return nullptr;
  auto Own = Asked.Seen->find(Kernel.kernel().DisplayName);
  return Own == Asked.Seen->end() ? nullptr : &Own->second;
}

std::string whyNotTuned(const Wishes &Asked, const Decision &Verdict) {
  constexpr double LeastShare = 0.02;
  const KernelUsage *Seen = usageOf(Asked, *Verdict.Kernel);
  if (Seen->Arguments.empty())
    return "no launch of it that ksplit can rewrite ran";
  bool IsNamed = Asked.Force || !Asked.Kernels.empty() ||
                 Verdict.Asked.IsFromUser ||
                 !Verdict.Kernel->MarkedTeam.Loops.empty();
  if (IsNamed || Seen->Share.value_or(1) >= LeastShare)
    return "";
  return llvm::formatv("it takes {0:F1}% of the kernels' time",
                       100 * Seen->Share.value_or(0));
}

std::vector<Candidate> findExperiments(const Wishes &Asked,
                                       const Subject &Kernel) {
  std::vector<plan::Plan> Plans;
  if (Kernel.Marked.empty())
    for (plan::MappingKind Kind : AllMappings)
      for (const plan::Cut &Cut : modelOf(Kind).proposeOrders(*Kernel.Analysis))
        Plans.push_back({{{.Cuts = {Cut}}}});
  std::vector<std::vector<plan::Constants>> Lists = {assumedOf(Asked, Kernel)};
  if (const KernelUsage *Seen = usageOf(Asked, Kernel);
      Seen && Lists.front().empty())
    Lists = findConstants(*Kernel.Analysis, *Seen, Kernel.Compiled.CodeBytes);
  for (const std::vector<plan::Constants> &Variants : Lists)
    if (!Variants.empty())
      Plans.push_back(withConstants(plan::Plan(), Variants));

  std::vector<Candidate> All;
  for (plan::Plan &Plan : Plans)
    if (auto Built = makeCandidate(Kernel, std::move(Plan)); !Built)
      logDetail(Kernel.kernel().DisplayName + ": a candidate is refused: " +
                toDiagnostic(Built.takeError()).Message);
    else if (!Built->Stages.empty())
      All.push_back(std::move(*Built));
  return All;
}

} // namespace ksplit::search
