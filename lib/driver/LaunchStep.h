// Splits the sources of one call of nvcc. The launcher has a child process do
// that, so that not even a crash stops the build.
#ifndef KSPLIT_DRIVER_LAUNCHSTEP_H
#define KSPLIT_DRIVER_LAUNCHSTEP_H

#include "driver/Planning.h"

namespace ksplit::driver {

struct LaunchStep {
  /// All that was read.
  model::Stamps Inputs;
  /// In the cache: the copies to compile. Empty if nothing changes.
  std::string Tree;
  /// What the child printed.
  std::string Messages;

  std::string pack() const;
  /// Nothing if \p Bytes are damaged.
  static std::optional<LaunchStep> unpack(llvm::StringRef Bytes);
};

/// Of the child: a warning counts as an error, so the build must fail.
constexpr int StoppedByWarning = 4;

/// The child's work. Returns its exit status.
int runLaunchStep(const Options &Invocation);

/// In the launcher, a plan file says all that is to be split, but for markers.
bool followsPlanAlone(const Options &Invocation, const plan::PlanFile &Stored);

/// Whether all that is to be split in \p File has a plan that `tune` measured
/// for today's source. Nothing is decided by ptxas's figures then.
bool isWhollyTuned(const search::Source &File, const plan::PlanFile &Stored,
                   const std::string &Root);

/// Of the kernels that \p Stored splits, without scope or template arguments.
std::set<std::string> plannedNames(const plan::PlanFile &Stored);

/// Errors become warnings, and messages allow for the files that are not seen.
void adaptToLauncher(Planned &Plans);
/// Drops the warnings that no launch was found, where another file's will do.
void excuseUnlaunched(llvm::ArrayRef<emit::SplitKernel> Splits,
                      std::vector<Diagnostic> &Warnings);

} // namespace ksplit::driver

#endif
