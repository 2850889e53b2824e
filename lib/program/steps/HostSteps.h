// What a wrapper does, as a tree.
#ifndef KSPLIT_PROGRAM_STEPS_HOSTSTEPS_H
#define KSPLIT_PROGRAM_STEPS_HOSTSTEPS_H

#include "analysis/host/Preconditions.h"
#include "program/Variant.h"

namespace ksplit::program {

struct Launch {
  unsigned Variant = 0;
  unsigned Stage = 0;
};

struct Repeat;
using HostStep = std::variant<Launch, Repeat>;
using Sequence = std::vector<HostStep>;

struct Repeat {
  /// The line of the kernel's loop.
  unsigned Line = 0;
  /// Without it, the host asks the device after each round.
  std::optional<analysis::HostExpr> Times;
  Sequence Body;
};

struct Case {
  analysis::HostExpr Test = analysis::HostExpr::truth(true);
  /// For each multiprocessor. They are a part of the Test.
  unsigned LeastThreads = 0;
  unsigned MostThreads = 0;
  /// If one of them fails, the original runs.
  std::vector<analysis::Precondition> Requires;
  /// The one whose scratch and batches the steps have.
  unsigned Variant = 0;
  /// For each batch.
  Sequence Steps;
};

/// The first case whose test holds runs, or else the original.
using Select = std::vector<Case>;

/// \p Variants are those of \p Plan. Adds the values that the steps name to
/// \p TripCounts.
Select arrangeSteps(const analysis::Facts &Analysis, const plan::Plan &Plan,
                    llvm::ArrayRef<Variant> Variants,
                    std::vector<analysis::HostExpr> &TripCounts);

} // namespace ksplit::program

#endif
