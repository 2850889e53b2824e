#include "search/Decision.h"

namespace ksplit::search {

double Decision::predictedGain() const {
  return Kernel->worstGain(
      [&](const CostModel &Model) { return Best ? Best->gainIn(Model) : 1; });
}

emit::SplitKernel Decision::split(const Candidate &Compiled) const {
  unsigned Number = 0;
  llvm::StringRef(Kernel->nvcc().VirtualArchitecture)
      .consumeInteger(10, Number);
  return {Kernel->Analysis.get(), Compiled.Program, Number * 10, IsAdaptive};
}

} // namespace ksplit::search
