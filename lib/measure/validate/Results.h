// From the checker's result files to verdicts.
#ifndef KSPLIT_MEASURE_VALIDATE_RESULTS_H
#define KSPLIT_MEASURE_VALIDATE_RESULTS_H

#include "measure/tune/UsageLog.h"
#include "measure/validate/Pass.h"

namespace ksplit::measure {

/// What the processes of one pass wrote.
class Results {
public:
  explicit Results(const Pass &Build)
      : Token(Build.Token), Strict(Build.Strict) {}

  /// Reads every file that the pass's program left.
  static llvm::Expected<Results> read(const Pass &Build, bool TimedOut);

  /// Adds one process's file. A process that ended within the split counts
  /// against the split, unless it was its time that ran out.
  void addProcess(llvm::StringRef Text, bool TimedOut = false);

  PassResult resultFor(const std::string &Kernel) const;
  bool hasMismatch() const;
  bool hasLaunches() const { return !Kernels.empty() || !Profile.empty(); }
  search::Usage usage() const { return Profile.usage(); }
  const std::string &device() const { return Device; }
  /// The kernel whose split was running when time ran out, if any.
  const std::string &interrupted() const { return Interrupted; }

  /// The checker ended the program, as it had seen enough.
  bool wasEnded() const { return WasEnded; }
  /// Why the checker ended a program that made no progress, if it did.
  const std::string &stall() const { return Stall; }
  /// As Validation::Checks.
  std::map<std::string, uint64_t> checks() const {
    return Processes == 1 ? Checks : decltype(Checks)();
  }

private:
  std::string whyUnchecked(const PassResult &Kernel) const;

  std::string Token;
  bool Strict;
  unsigned Processes = 0;
  bool WasEnded = false;
  std::map<std::string, uint64_t> Checks;
  std::optional<std::string> LoadError;
  std::string Device;
  std::string Interrupted;
  std::string Stall;
  std::map<std::string, PassResult> Kernels;
  UsageLog Profile;
};

KernelValidation combine(std::string Name, PassResult Strict,
                         PassResult UserFlags);

} // namespace ksplit::measure

#endif
