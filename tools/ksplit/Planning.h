// What the subcommands have in common: reading the sources and planning.
#ifndef KSPLIT_TOOLS_PLANNING_H
#define KSPLIT_TOOLS_PLANNING_H

#include "Options.h"
#include "emit/Tree.h"
#include "measure/Validate.h"

namespace ksplit::tool {

struct Planned {
  std::vector<toolchain::Compilation> Compilations;
  std::deque<search::Source> Sources;
  plan::PlanFile Stored;
  search::Decisions Made;
};

/// Prints the warnings, and the cuts that were refused.
llvm::Expected<std::unique_ptr<Planned>> planKernels(const Options &Given);

std::vector<emit::SplitKernel> chosenSplits(const Planned &Plans);

/// The changed and new files. Prints the launches that are left as they are.
llvm::Expected<FileContents> rewrite(const Planned &Plans, const Options &Given,
                                     llvm::ArrayRef<emit::SplitKernel> Splits,
                                     emit::Form Wanted);

/// What builds and runs the user's program with \p Splits under check.
llvm::Expected<measure::ValidationRequest>
requestFor(const Planned &Plans, const Options &Given,
           llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Wanted);

/// Says how --steps goes on, and returns the exit status for that.
int askToRun(const std::string &Script);

/// Prints the error, and returns the exit status for it.
int failWith(llvm::Error Failure);

} // namespace ksplit::tool

#endif
