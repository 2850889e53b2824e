// Kernels that cannot run as they are: they need more registers than their
// block may have, too much stack, or longer than a watchdog allows.
#ifndef KSPLIT_SEARCH_PROPOSE_RESCUE_H
#define KSPLIT_SEARCH_PROPOSE_RESCUE_H

#include "search/Candidate.h"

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
  plan::Limits Limits;
  /// What the plan is for, each to follow "so that". Empty if nothing is wrong.
  std::vector<std::string> Purposes;
  /// Why some of it cannot be had.
  std::optional<Diagnostic> Shortfall;
};

/// Adds to \p Planned the slices and the moved arrays.
Rescue planRescue(const Subject &Kernel, const Demands &Asked,
                  plan::Variant &Planned);

/// Its plan, with small blocks for the stages that could not launch otherwise.
plan::Plan withSmallBlocks(const CostModel &Model, const Candidate &Guessed);

/// Turns what the guessed registers exceed the plan's limits by into spills.
void holdToLimits(const CostModel &Model, Candidate &Guessed);

/// The locals that take most of the stack, largest first.
std::vector<model::VariableId> largeLocals(const model::Kernel &Kernel);

} // namespace ksplit::search

#endif
