#include "search/propose/Halving.h"

namespace ksplit::search {

static std::optional<Candidate> withHalvedBlocks(const Decision &Verdict) {
  const CostModel &Model = Verdict.model();
  const Candidate &Plain = *Verdict.Best;
  unsigned Half = llvm::bit_floor(Model.blockThreads() / 2);
  std::vector<plan::StageSettings> All = Plain.Plan.stageSettings();
  for (auto [Settings, Stage] : llvm::zip(All, Plain.Stages))
    if (!Settings.Block && Model.occupancy(Stage.Compiled).Blocks == 1)
      Settings.Block = Half;
  plan::Plan Halved = Plain.Plan;
  Halved.setStageSettings(All);
  if (Halved == Plain.Plan)
    return std::nullopt;
  return llvm::expectedToOptional(
      makeCandidate(*Verdict.Kernel, std::move(Halved)));
}

llvm::Error halveLoneBlocks(std::deque<Decision> &Kernels,
                            const Wishes &Asked) {
  std::vector<Trial> Trials;
  for (Decision &Verdict : Kernels)
    if (Verdict.Splits && Verdict.kernel().isOfLibrary() && !Asked.Tunes &&
        !Verdict.Asked.Followed && Verdict.Asked.Purposes.empty())
      if (std::optional<Candidate> Halved = withHalvedBlocks(Verdict))
        Trials.push_back({&Verdict, {std::move(*Halved)}});
  if (auto Failures = compileAside(Trials, Asked.Jobs); !Failures)
    return Failures.takeError();
  for (auto &[Verdict, Compiled] : Trials)
    for (Candidate &Halved : Compiled)
      if (Halved.Clocks < Verdict->Best->Clocks)
        Verdict->refineBest(std::move(Halved));
  return llvm::Error::success();
}

} // namespace ksplit::search
