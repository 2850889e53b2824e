// The end of `tune`: how to keep the plan, and what the program then gains.
#ifndef KSPLIT_DRIVER_WHOLEPROGRAM_H
#define KSPLIT_DRIVER_WHOLEPROGRAM_H

#include "driver/Planning.h"

namespace ksplit::driver {

struct ProgramTimes {
  /// In seconds, the fastest first. Both have as many runs.
  std::vector<double> Original;
  std::vector<double> Split;

  double gain() const { return Original.front() / Split.front(); }
  /// Whether each run of one was faster than all of the other.
  bool isClear() const {
    return Split.back() < Original.front() || Original.back() < Split.front();
  }
};

/// The command that builds the program by the plan file. \p NeedsAllFiles if a
/// plan reaches into other files than its kernel's, which no launcher sees.
std::string lastingCommand(const Options &Invocation, bool NeedsAllFiles);

/// Builds and runs the program as it is, and as that command makes it.
llvm::Expected<ProgramTimes> timeProgram(const Options &Invocation,
                                         bool NeedsAllFiles);

} // namespace ksplit::driver

#endif
