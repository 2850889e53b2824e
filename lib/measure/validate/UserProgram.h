// Builds and runs the user's program in the mirror of a pass.
#ifndef KSPLIT_MEASURE_VALIDATE_USERPROGRAM_H
#define KSPLIT_MEASURE_VALIDATE_USERPROGRAM_H

#include "measure/validate/Pass.h"
#include "support/Diagnostic.h"
#include <functional>

namespace ksplit::measure {

using Task = std::function<llvm::Error()>;

/// The first CUDA source, whose nvcc and flags link the program.
const toolchain::Compilation &leadingSource(const ValidationRequest &Request);

/// Builds every pass, with \p Alongside run in parallel. Of several failures
/// it reports that of the earliest pass.
llvm::Error buildPrograms(const ValidationRequest &Request,
                          llvm::ArrayRef<Pass> Passes,
                          std::vector<Task> Alongside);

struct Ending {
  /// Set unless the program exited with status 0.
  std::optional<Diagnostic> Failure;
  bool TimedOut = false;
  /// It chose its status itself, and was not ended by a signal.
  bool Exited = false;
};

/// \p Runs, this one too, share the time up to the deadline.
llvm::Expected<Ending> runProgram(const ValidationRequest &Request,
                                  const Pass &Build, unsigned Runs = 1);

/// For a machine with no ksplit, so without the shim.
llvm::Expected<Command> runCommand(const ValidationRequest &Request,
                                   const Pass &Build);
Ending endingOf(const Outcome &Ran, const ValidationRequest &Request,
                const Pass &Build);

} // namespace ksplit::measure

#endif
