// Where in the source a kernel needs most registers.
#ifndef KSPLIT_SEARCH_COST_WEIGHT_H
#define KSPLIT_SEARCH_COST_WEIGHT_H

#include "analysis/flow/Facts.h"
#include "toolchain/Figures.h"

namespace ksplit::search {

struct HeavyPoint {
  Location Where;
  /// The function that it is in.
  std::string Function;
  /// The outermost loop of that function around it, if there is one.
  std::optional<Location> Loop;
  /// Where the innermost arm around it starts, of a switch or an if with an
  /// else.
  std::optional<Location> Arm;
  /// What the variables that are live there fill, with those of the callees.
  unsigned Registers = 0;
  /// The function's largest live variables, with their registers.
  std::vector<std::pair<std::string, unsigned>> Largest;
  unsigned LiveVariables = 0;
};

/// The kernel's heaviest statement, then that of the callee in it, and so on.
/// No count exceeds the registers and the spills that it is \p Compiled with.
std::vector<HeavyPoint> findWeight(analysis::Facts &Analysis,
                                   const toolchain::Figures &Compiled);

/// For the lines of the kernel's or a callee's \p Body that have code, the most
/// that is live there.
std::map<unsigned, unsigned>
liveRegistersByLine(analysis::Facts &Analysis,
                    const toolchain::Figures &Compiled,
                    const model::Statement &Body);

} // namespace ksplit::search

#endif
