#include "search/Subject.h"
#include <cmath>

namespace ksplit::search {

static unsigned blockThreadsOf(const Selected &Chosen) {
  constexpr unsigned UsualBlockThreads = 256;
  if (Chosen.Launches.LargestBlock)
    return Chosen.Launches.LargestBlock;
  return Chosen.Kernel->MostThreads ? Chosen.Kernel->MostThreads
                                    : UsualBlockThreads;
}

Subject::Subject(const Selected &Chosen)
    : Selected(Chosen), Analysis(std::make_unique<analysis::Facts>(Kernel)),
      Model(toolchain::architectureNamed(nvcc().Architecture),
            blockThreadsOf(Chosen), profileOf(*Analysis, Analysis->effects()),
            Compiled),
      Weight(findWeight(*Analysis)) {}

double
Subject::worstGain(llvm::function_ref<double(const CostModel &)> Gain) const {
  double Worst = Gain(Model);
  if (blockIsAssumed())
    for (unsigned Threads : {128, 192})
      Worst = std::min(Worst, Gain(Model.withBlock(
                                  std::min(Threads, Model.blockThreads()))));
  return std::isfinite(Worst) ? Worst : 1;
}

} // namespace ksplit::search
