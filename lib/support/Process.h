// Subprocesses, and running work in parallel.
#ifndef KSPLIT_SUPPORT_PROCESS_H
#define KSPLIT_SUPPORT_PROCESS_H

#include "support/Deadline.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace ksplit {

using Arguments = std::vector<std::string>;

struct Command {
  Arguments Words;
  std::string Folder = ".";
  /// NAME=VALUE, on top of this process's environment.
  Arguments Environment;
  /// Then `run` ends it with its children, and fails as failForTime does.
  Deadline Until;
};

struct Outcome {
  /// Negative if a signal ended the process.
  int Status = 0;
  /// Standard output and standard error, interleaved.
  std::string Output;
};

llvm::Expected<Outcome> run(const Command &What);

/// Has the command \p Words end, with its children, after \p Time.
void limitTo(std::chrono::duration<double> Time, Arguments &Words);

/// With Problem::Budget.
llvm::Error failForTime();

/// Replaces this process, in its own folder, and returns only on failure.
llvm::Error become(Command What);

/// Splits as a POSIX shell would, with no expansion.
Arguments splitWords(llvm::StringRef Line);
/// One word that a POSIX shell reads back as \p Text.
std::string shellQuote(llvm::StringRef Text);

/// Gives \p Task, and all later threads, a stack for generated code: a sum of
/// 20,000 terms is a tree of that depth.
int withDeepStacks(llvm::function_ref<int()> Task);

/// Calls \p Task with each index below \p Count, at most \p Jobs at a time.
void inParallel(size_t Count, unsigned Jobs,
                llvm::function_ref<void(size_t)> Task);

} // namespace ksplit

#endif
