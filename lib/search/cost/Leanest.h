// A split pays for its frames and launches for certain, and gains on work that
// the model only supposes. So its gain is predicted again with little work:
//
//   - arms that the arguments can switch off are off,
//   - loops of unknown length are short, unless they have rounds, and
//   - the original does once what each round of a loop does alike.
#ifndef KSPLIT_SEARCH_COST_LEANEST_H
#define KSPLIT_SEARCH_COST_LEANEST_H

#include "search/Candidate.h"

namespace ksplit::search {

struct Leanest {
  /// The least, over the launches that the variant takes.
  double Gain = 1;
  /// The first lines of the arms that are off in that launch.
  std::vector<unsigned> IdleLines;
  /// For each multiprocessor, so that launches make none of those much slower.
  unsigned LeastThreads = 0;

  bool loses() const { return Gain < ClearLoss; }
};

/// Of a compiled candidate. A variant with no cut has nothing to lose.
Leanest predictLeanest(const Subject &Kernel, const Candidate &Compiled,
                       size_t Variant);

} // namespace ksplit::search

#endif
