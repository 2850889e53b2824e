#include "search/Decision.h"

namespace ksplit::search {

double Decision::predictedGain() const {
  const Candidate *Large = forLargeGrids();
  return Kernel->worstGain(
      [&](const CostModel &Model) { return Large ? Large->gainIn(Model) : 1; });
}

emit::SplitKernel Decision::split(const Candidate &Compiled) const {
  unsigned Number = 0;
  llvm::StringRef(Kernel->nvcc().VirtualArchitecture)
      .consumeInteger(10, Number);
  return {Kernel->Analysis.get(), Compiled.Program, Number * 10, IsAdaptive};
}

} // namespace ksplit::search
