#include "search/propose/Instances.h"
#include "plan/Naming.h"
#include <numeric>

namespace ksplit::search {

static bool isUnasked(const Selected &Choice, const plan::PlanFile &Stored) {
  return Choice.Marked.empty() && Choice.MarkedTeam.Loops.empty() &&
         !Choice.Kernel->Runs &&
         llvm::none_of(Stored.Plans, [&](const plan::StoredPlan &Entry) {
           return Entry.Kernel == Choice.Kernel->DisplayName;
         });
}

std::vector<size_t> findLeaders(llvm::ArrayRef<Selected> Kernels,
                                const Wishes &Asked,
                                const plan::PlanFile &Stored) {
  // The candidates for this much take nvcc about a minute.
  constexpr uint64_t MostSearchedBytes = 512 * 1024;
  constexpr size_t LeastInstances = 3;
  std::vector<size_t> Leaders(Kernels.size());
  std::iota(Leaders.begin(), Leaders.end(), 0);
  if (Asked.Tunes || Asked.Force || !Asked.Assumed.empty() ||
      Asked.Needs.MostRegisters || Asked.Needs.SliceBlocks ||
      Asked.Needs.SliceIterations)
    return Leaders;

  std::map<std::tuple<Location, unsigned, bool>, std::vector<size_t>> Groups;
  std::map<Location, uint64_t> Bytes;
  for (auto [Index, Choice] : llvm::enumerate(Kernels)) {
    constexpr unsigned UsualBlock = 256;
    unsigned Block = Choice.Launches.LargestBlock;
    unsigned Warps =
        toolchain::occupancyOf(Choice.Compiled, Block ? Block : UsualBlock,
                               toolchain::architectureNamed(
                                   Choice.In->Nvcc.settings().Architecture))
            .Warps;
    // One that cannot launch needs a plan of its own.
    if (Warps == 0 || !isUnasked(Choice, Stored))
      continue;
    Groups[{Choice.Kernel->Where, Warps, Choice.Compiled.SpillStoreBytes > 0}]
        .push_back(Index);
    Bytes[Choice.Kernel->Where] += Choice.Compiled.CodeBytes;
  }
  for (const auto &[Key, Members] : Groups) {
    if (Bytes[std::get<Location>(Key)] <= MostSearchedBytes ||
        Members.size() < LeastInstances)
      continue;
    // It has most of the arms that the others have.
    size_t Largest = *std::ranges::max_element(Members, {}, [&](size_t Index) {
      return Kernels[Index].Compiled.CodeBytes;
    });
    for (size_t Index : Members)
      Leaders[Index] = Largest;
  }
  return Leaders;
}

std::optional<plan::NamedPlan> planToShare(const Decision &Leader) {
  const Candidate *Best = Leader.forLargeGrids();
  // Edits and teams are added to a plan later, for each kernel by itself.
  if (!Best || llvm::any_of(Best->Plan.Variants, [](const plan::Variant &Own) {
        return Own.Settings.hasEdits();
      }))
    return std::nullopt;
  return plan::namePlan(*Leader.Kernel->Analysis, Best->Plan);
}

} // namespace ksplit::search
