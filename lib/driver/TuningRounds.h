// Measures the entrants of all kernels together, one round at a time.
#ifndef KSPLIT_DRIVER_TUNINGROUNDS_H
#define KSPLIT_DRIVER_TUNINGROUNDS_H

#include "driver/Planning.h"
#include "search/propose/Tuner.h"

namespace ksplit::driver {

class TuningRounds {
public:
  struct Kernel {
    search::Decision &Verdict;
    search::Tuner Choices;
  };
  std::deque<Kernel> Kernels;
  bool HasFault = false;
  bool RanOutOfTime = false;
  /// As measure::Validation::Pending.
  std::string Pending;

  TuningRounds(Planned &Plans, const Options &Invocation);

  /// Builds the next round's entrants into the program, and runs that.
  llvm::Error runRound();

private:
  struct Starter {
    const search::Decision *For;
    search::Entrant *Entered;
    search::Candidate Built;
  };

  using Field = std::vector<Starter>;

  llvm::Error admitCombinations();
  /// Into programs that compile side by side. A kernel stays in one.
  std::vector<Field> divide(Field All) const;
  bool mayBeLast() const;
  Arguments parallelFlags(const toolchain::Implied &Nvcc) const;
  llvm::Expected<measure::ValidationRequest> requestOf(const Field &Some);
  /// Returns those that must run again.
  llvm::Expected<Field> conclude(Field Some,
                                 llvm::Expected<measure::Validation> Result);
  /// Returns whether there were any.
  bool dropThoseThatDoNotCompile(Field &Some);
  void record(const Starter &One, const measure::KernelValidation &Checked,
              const std::string &Device);
  void leaveOut(const Starter &One, const std::string &Why);

  const Planned &Plans;
  const Options &Invocation;
  unsigned Round = 0;
  /// By kernel, in the program's first whole run.
  std::map<std::string, uint64_t> Checks;
  std::set<std::string> Said;
};

} // namespace ksplit::driver

#endif
