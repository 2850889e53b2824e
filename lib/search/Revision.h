// The user's changes to a decision that has a Best. One that fails changes
// nothing.
#ifndef KSPLIT_SEARCH_REVISION_H
#define KSPLIT_SEARCH_REVISION_H

#include "search/Planner.h"

namespace ksplit::search {

/// "before a.cu:7", for each cut of the Best.
std::vector<std::string> placesOfCuts(const Decision &Made);

/// The Best goes to the end of the line.
llvm::Error takeNextCandidate(Decision &Made);

struct CutChange {
  /// Its index in the Best.
  std::optional<size_t> Dropped;
  std::optional<Location> Added;
};

llvm::Error changeCuts(Decision &Made, const CutChange &Change);

} // namespace ksplit::search

#endif
