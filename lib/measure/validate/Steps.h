// --steps: builds that stay in a folder, and a script that runs them on a
// machine with no ksplit.
#ifndef KSPLIT_MEASURE_VALIDATE_STEPS_H
#define KSPLIT_MEASURE_VALIDATE_STEPS_H

#include "measure/validate/UserProgram.h"

namespace ksplit::measure {

/// The tokens of a header that the build makes, but for the strings that hold a
/// date or a time: those differ from one step to the next.
std::string withoutTimeStamps(const std::string &Header);

/// The folder for this request's builds. Other sources or commands get another,
/// so that no result is taken for a program that did not give it.
llvm::Expected<std::string> openWorkspace(const ValidationRequest &Request);

bool isBuilt(llvm::StringRef Workspace);
bool hasRun(const Pass &Build);

/// Returns the script's path, and marks the workspace as built.
llvm::Expected<std::string> writeScript(const ValidationRequest &Request,
                                        llvm::StringRef Workspace,
                                        llvm::ArrayRef<Pass> Passes);

/// What the script saw of the program.
llvm::Expected<Ending> readEnding(const ValidationRequest &Request,
                                  const Pass &Build);

} // namespace ksplit::measure

#endif
