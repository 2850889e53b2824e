// Kernels that cannot run as they are: they need more registers than their
// block may have, too much stack, or longer than a watchdog allows.
#ifndef KSPLIT_SEARCH_PROPOSE_RESCUE_H
#define KSPLIT_SEARCH_PROPOSE_RESCUE_H

#include "search/cost/CostModel.h"

namespace ksplit::search {

/// The programming guide's limit on a thread's local memory.
constexpr unsigned LargestStack = 512 * 1024;

/// From the command line. Zero for none.
struct Demands {
  unsigned BlockThreads = 0;
  unsigned MostRegisters = 0;
  unsigned SliceBlocks = 0;
  unsigned SliceIterations = 0;
};

struct Rescue {
  program::Rescue Limits;
  /// What the plan is for, each to follow "so that". Empty if nothing is wrong.
  std::vector<std::string> Purposes;
  /// Why some of it cannot be had.
  std::optional<Diagnostic> Shortfall;
};

/// Adds to \p Wanted the slices and the moved arrays. \p BlockIsKnown unless
/// the model's block is a guess.
Rescue planRescue(analysis::Facts &Known, const CostModel &Model,
                  bool BlockIsKnown, const Demands &Asked, plan::Plan &Wanted);

/// Gives \p Part a smaller block or a register cap, so that it keeps to the
/// limits. Returns \p Guess as it would then be.
toolchain::Figures fitStage(const CostModel &Model,
                            const program::Program &Parts, program::Stage &Part,
                            toolchain::Figures Guess);

/// The locals that take most of the stack, largest first.
std::vector<model::VariableId> largeLocals(const model::Kernel &Kernel);

} // namespace ksplit::search

#endif
