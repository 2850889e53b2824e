// The arms of branches that all threads take alike, for the dispatch schedule.
// A stage leaves some arms out, and runs only if the launch leads to none of
// them.
#ifndef KSPLIT_PROGRAM_CUTS_ARMS_H
#define KSPLIT_PROGRAM_CUTS_ARMS_H

#include "program/Program.h"

namespace ksplit::program {

struct Arm {
  std::vector<const model::Statement *> Statements;
  /// Holds whenever the arm runs.
  analysis::Condition Runs;
  /// What that reads of device memory.
  std::vector<analysis::UniformLoad> Loads;
  /// The arm that holds this one, by its position in the list.
  std::optional<size_t> Within;
};

/// Outer arms come before those in them.
std::vector<Arm> findArms(analysis::Facts &Known,
                          const analysis::Overlap &Aliases, bool MayLoad);

/// One stage for each set of arms to leave out. The first that fits runs, or
/// else the whole kernel.
llvm::Expected<Program>
buildDispatch(analysis::Facts &Known, const analysis::Overlap &Aliases,
              llvm::ArrayRef<std::vector<const Arm *>> LeftOut);

} // namespace ksplit::program

#endif
