// Chooses the stages of a dispatch: one for each step in occupancy that leaving
// out the heaviest arms can reach.
#include "analysis/flow/Slice.h"
#include "program/cuts/Arms.h"
#include "search/propose/Candidates.h"

namespace ksplit::search {
using namespace analysis;

static unsigned warpsWith(const SearchSpace &In, const program::Arm &Alone) {
  unsigned Warps = ~0U;
  for (const model::Statement *Each : Alone.Statements) {
    Effects Does = summarize(In.Known.kernel(), In.Known.flowOf(*Each));
    Warps = std::min(
        Warps,
        In.Model.occupancy(In.Model.guessFigures(profileOf(In.Known, Does)))
            .Warps);
  }
  return Warps;
}

/// The arms that allow fewer than \p Wanted warps. Where arms within an arm are
/// to blame, only they go.
static std::vector<const program::Arm *>
heavierThan(llvm::ArrayRef<program::Arm> Arms, llvm::ArrayRef<unsigned> Warps,
            unsigned Wanted) {
  std::vector<const program::Arm *> Heavy;
  std::set<size_t> Excused;
  for (size_t Index = Arms.size(); Index-- > 0;) {
    if (Warps[Index] >= Wanted)
      continue;
    if (std::optional<size_t> Outer = Arms[Index].Within;
        Outer && Warps[Index] <= Warps[*Outer])
      Excused.insert(*Outer);
    if (!Excused.contains(Index))
      Heavy.insert(Heavy.begin(), &Arms[Index]);
  }
  return Heavy;
}

llvm::Expected<std::optional<Candidate>> findDispatch(const SearchSpace &In,
                                                      bool MayLoad) {
  constexpr size_t MostStages = 4;
  constexpr double LeastStep = 1.3;
  std::vector<program::Arm> Arms =
      program::findArms(In.Known, In.Aliases, MayLoad);
  std::vector<unsigned> Warps;
  for (const program::Arm &Each : Arms)
    Warps.push_back(warpsWith(In, Each));
  std::set<unsigned> Steps(Warps.begin(), Warps.end());
  Steps.insert(In.Model.occupancy({}).Warps);

  // From the heaviest up, so that the first steps, which gain most, are kept.
  std::vector<std::vector<const program::Arm *>> LeftOut;
  double Reached =
      In.Model.occupancy(In.Model.guessFigures(In.Model.whole())).Warps;
  for (unsigned Wanted : Steps) {
    std::vector<const program::Arm *> Heavy = heavierThan(Arms, Warps, Wanted);
    if (Wanted < LeastStep * Reached || Heavy.empty() ||
        LeftOut.size() == MostStages ||
        (!LeftOut.empty() && Heavy == LeftOut.front()))
      continue;
    LeftOut.insert(LeftOut.begin(), std::move(Heavy));
    Reached = Wanted;
  }
  auto Parts = program::buildDispatch(In.Known, In.Aliases, LeftOut);
  if (!Parts)
    return Parts.takeError();
  if (Parts->Stages.empty() || Parts->IsDecidedOnDevice != MayLoad)
    return std::nullopt;
  Candidate Made = candidateOf(In, std::move(*Parts));
  // An arm that is heavy by itself may still be a small part of the kernel.
  constexpr double MostKept = 0.95;
  if (Made.Compiled.front().Registers >= toolchain::MostRegisters &&
      Made.Profiles.front().Cost.Instructions >
          MostKept * In.Model.whole().Cost.Instructions)
    return std::nullopt;
  return Made;
}

} // namespace ksplit::search
