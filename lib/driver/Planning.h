// What the subcommands have in common: reading the sources and planning.
#ifndef KSPLIT_DRIVER_PLANNING_H
#define KSPLIT_DRIVER_PLANNING_H

#include "driver/Options.h"
#include "measure/validate/Validate.h"
#include "rewrite/Tree.h"

namespace ksplit::driver {

struct Planned {
  std::vector<toolchain::Compilation> Compilations;
  std::deque<search::Source> Sources;
  plan::PlanFile Stored;
  /// For `tune`, if the program could be run.
  std::optional<search::Usage> Seen;
  /// As measure::Validation::Pending, for that run. Nothing is decided then.
  std::string Pending;
  search::Decisions Outcome;
  /// The files that could not be read. The others go on.
  std::vector<Diagnostic> Unread;
  /// A refused cut that the user asked for, a warning that counts as an error,
  /// or no file at all: nothing is to be written or run.
  bool MustStop = false;

  /// The text of all the sources and their headers.
  FileContents texts() const;
  /// \p Status, or that of failure if a file was left out.
  int exitStatus(int Status = Done) const {
    return Unread.empty() && !MustStop ? Status : Failed;
  }
};

/// Returns whether one of them counts as an error.
bool printWarnings(llvm::ArrayRef<Diagnostic> Warnings,
                   const Options &Invocation);

llvm::Error failForWarning();

/// Empty if the file is the default one, and is not there.
llvm::Expected<plan::PlanFile> readPlans(const Options &Invocation);

/// Prints the warnings and the errors.
llvm::Expected<std::unique_ptr<Planned>> planKernels(const Options &Invocation);

std::vector<emit::SplitKernel> chosenSplits(const Planned &Plans);

/// The changed and new files. Prints the launches that are left as they are.
llvm::Expected<FileContents>
rewriteSources(const Planned &Plans, const Options &Invocation,
               llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Purpose);

/// As `split` delivers them: compiled once, and sealed if they stay in a tree.
llvm::Expected<FileContents> rewriteForGood(const Planned &Plans,
                                            const Options &Invocation);

/// What splitting this kernel alone changes, without the runtime.
llvm::Expected<std::string> patchOf(const Planned &Plans,
                                    const Options &Invocation,
                                    const search::Decision &Verdict);

/// What builds and runs the user's program with \p Splits under check.
llvm::Expected<measure::ValidationRequest>
requestFor(const Planned &Plans, const Options &Invocation,
           llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Purpose);

/// Says how --steps goes on, and returns the exit status for that.
int askToRun(const std::string &Script);

/// Prints the error, and returns the exit status for it.
int failWith(llvm::Error Failure);

} // namespace ksplit::driver

#endif
