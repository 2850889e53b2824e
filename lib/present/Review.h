// `split --interactive`: the user takes, declines or changes each split.
#ifndef KSPLIT_PRESENT_REVIEW_H
#define KSPLIT_PRESENT_REVIEW_H

#include "present/Page.h"

namespace ksplit::present {

struct Reviewed {
  /// False if the input ended first.
  bool IsFinished = false;
  /// The kernels whose choices are to go into the plan file.
  std::vector<const search::Decision *> ToStore;
};

/// Fails unless standard input and output are a terminal.
llvm::Error checkTerminal();

/// Changes \p Outcome, and writes no file.
llvm::Expected<Reviewed> review(search::Decisions &Outcome,
                                const search::Wishes &Asked, PatchOf Patch,
                                const std::string &PlanFile);

} // namespace ksplit::present

#endif
