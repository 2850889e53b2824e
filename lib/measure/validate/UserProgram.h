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

struct BuildOrder;

/// Returns the build's output, with the paths of \p Root. A message calls what
/// is built \p Description.
llvm::Expected<std::string> buildIn(Workshop &Shop, const BuildOrder &Order,
                                    const std::string &Description,
                                    const std::string &Root);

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

/// For a machine with no ksplit.
Command runCommand(const ValidationRequest &Request, const Pass &Build);
Ending endingOf(const Outcome &Ran, const ValidationRequest &Request,
                const Pass &Build);

} // namespace ksplit::measure

#endif
