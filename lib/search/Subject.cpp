#include "search/Subject.h"
#include "analysis/flow/Hazards.h"
#include <cmath>

namespace ksplit::search {

static unsigned blockThreadsOf(const Selected &Choice) {
  constexpr unsigned UsualBlockThreads = 256;
  if (Choice.Launches.LargestBlock)
    return Choice.Launches.LargestBlock;
  return Choice.Kernel->MostThreads ? Choice.Kernel->MostThreads
                                    : UsualBlockThreads;
}

Subject::Subject(const Selected &Choice)
    : Selected(Choice), Analysis(std::make_unique<analysis::Facts>(Kernel)),
      Model(toolchain::architectureNamed(nvcc().Architecture),
            blockThreadsOf(Choice), profileOf(*Analysis, Analysis->effects()),
            Compiled),
      Weight(findWeight(*Analysis, Compiled)) {}

double
Subject::worstGain(llvm::function_ref<double(const CostModel &)> Gain) const {
  double Worst = Gain(Model);
  if (blockIsAssumed())
    for (unsigned Threads : {128, 192})
      Worst = std::min(Worst, Gain(Model.withBlock(
                                  std::min(Threads, Model.blockThreads()))));
  return std::isfinite(Worst) ? Worst : 1;
}

std::optional<Diagnostic> Subject::hazard() const {
  // A callable that cannot be split needs no edit.
  return Obstacle && !(Kernel->Runs && Kernel->Obstacle) ? Obstacle
                                                         : Analysis->hazard();
}

bool Subject::mayBeCapped() const {
  // Only the linker knows whether an unseen callee fits the cap.
  bool HasUnseenCallees =
      nvcc().Relocatable && In->Linked.empty() && Kernel->Obstacle;
  return !Obstacle && !HasUnseenCallees && analysis::allowsPlainCopy(*Analysis);
}

} // namespace ksplit::search
