// The user's changes to a decision that has a Best. One that fails changes
// nothing.
#ifndef KSPLIT_SEARCH_REVISION_H
#define KSPLIT_SEARCH_REVISION_H

#include "search/Decision.h"

namespace ksplit::search {

/// "before a.cu:7", for each cut of the Best. Variants that differ only in
/// their constants share theirs.
std::vector<std::string> placesOfCuts(const Decision &Verdict);

/// The Best goes to the end of the line.
llvm::Error takeNextCandidate(Decision &Verdict);

struct CutChange {
  /// Its index in placesOfCuts.
  std::optional<size_t> Dropped;
  std::optional<Location> Added;
};

llvm::Error changeCuts(Decision &Verdict, const CutChange &Change);

} // namespace ksplit::search

#endif
