// Pairs each kernel that ptxas reports with its model, so that none is missed.
#ifndef KSPLIT_SEARCH_ROSTER_H
#define KSPLIT_SEARCH_ROSTER_H

#include "search/Decision.h"

namespace ksplit::search {

struct Roster {
  struct Entry {
    std::shared_ptr<const model::Kernel> Kernel;
    /// Null if nvcc has dropped it, as nothing can launch it.
    const toolchain::Figures *Compiled = nullptr;
  };

  std::vector<Entry> Modelled;
  std::vector<OtherKernel> Others;
};

Roster rosterOf(const Source &File);

} // namespace ksplit::search

#endif
