// The kinds of launch that a kernel's arguments can ask for. The source does
// not say which of them the program makes.
#ifndef KSPLIT_SEARCH_COST_SCENARIOS_H
#define KSPLIT_SEARCH_COST_SCENARIOS_H

#include "program/cuts/Arms.h"

namespace ksplit::search {

/// Of one pass through it.
analysis::Work workOf(analysis::Facts &Analysis, const program::Arm &Taken);

/// Whether it is worth a variant, or a call's expansion, to leave it out.
bool isSizeable(analysis::Facts &Analysis, const program::Arm &Taken);

struct Scenario {
  /// The outermost sizeable arms that do not run.
  std::vector<const program::Arm *> LeftOut;
  analysis::HostExpr Holds;
};

/// None of the sizeable arms, each with as few others as can be, and all but
/// each. For a ladder of `if (order >= N)`, that is one for each rung. Those
/// with least work come first.
std::vector<Scenario>
findScenarios(analysis::Facts &Analysis,
              llvm::ArrayRef<const program::Arm *> Sizeable,
              llvm::ArrayRef<program::Arm> Arms);

/// Those that can run, the heaviest first. There is a limit to their number.
std::vector<const program::Arm *> sizeableOf(analysis::Facts &Analysis,
                                             llvm::ArrayRef<program::Arm> Arms);

bool isWithin(llvm::ArrayRef<program::Arm> Arms, const program::Arm &Inner,
              const program::Arm &Outer);

} // namespace ksplit::search

#endif
