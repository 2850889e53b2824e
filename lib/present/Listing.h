// The source of a kernel and of its heavy callees, line by line.
#ifndef KSPLIT_PRESENT_LISTING_H
#define KSPLIT_PRESENT_LISTING_H

#include "search/Planner.h"

namespace ksplit::present {

struct ListedLine {
  unsigned Number = 0;
  llvm::StringRef Text;
  /// Zero where there is no code.
  unsigned LiveRegisters = 0;
  /// Counted from one: those that start before this line, and after it.
  std::vector<size_t> StagesBefore;
  std::vector<size_t> StagesAfter;
};

struct Listing {
  std::string Function;
  std::string File;
  std::vector<ListedLine> Lines;
};

/// The kernel, then each callee that holds its weight or a cut.
std::vector<Listing> listingsOf(const search::Decision &Verdict);

} // namespace ksplit::present

#endif
