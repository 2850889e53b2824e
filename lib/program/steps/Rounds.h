// The order in which stages are launched, when some cuts are in loops.
//
// A round launches a loop's stages in the order of the text. After it, the
// threads that are still in the loop wait at its first cuts: those that can be
// reached from its top. Unless the host knows how many rounds are enough, a
// stage for each of these cuts then runs the rest of the loop.
#ifndef KSPLIT_PROGRAM_STEPS_ROUNDS_H
#define KSPLIT_PROGRAM_STEPS_ROUNDS_H

#include "program/cuts/Placement.h"

namespace ksplit::program {

struct Schedule {
  /// Without the first stage.
  std::vector<Turn> Turns;
  std::vector<Loop> Loops;
};

llvm::Expected<Schedule> scheduleStages(analysis::Facts &Analysis,
                                        const Placement &Placed);

/// False if every thread that meets a cut in \p Loop then leaves it.
bool needsRounds(const analysis::Node &Loop);
/// True if \p Loop itself has a countdown.
bool isSliced(const analysis::Node &Loop);
std::set<unsigned> firstCutsOf(const analysis::Node &Loop);

} // namespace ksplit::program

#endif
