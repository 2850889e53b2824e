#include "support/Streams.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/Support/Program.h"

namespace ksplit {

int Streams::replay() const {
  llvm::outs() << Out;
  llvm::outs().flush();
  llvm::errs() << Err;
  return Status < 0 ? 1 : Status;
}

llvm::Expected<Streams> runApart(const Command &What) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Out = joinPath(Scratch->path(), "out");
  std::string Err = joinPath(Scratch->path(), "err");
  std::vector<llvm::StringRef> Words = {"env"};
  llvm::append_range(Words, What.Environment);
  llvm::append_range(Words, What.Words);
  std::string Why;
  bool NotStarted = false;
  int Status = llvm::sys::ExecuteAndWait("/usr/bin/env", Words, std::nullopt,
                                         {std::nullopt, Out, Err}, 0, 0, &Why,
                                         &NotStarted);
  if (NotStarted)
    return fail(Problem::Process,
                "cannot run '" + What.Words.front() + "': " + Why);
  return Streams{Status, readFileOrNothing(Out),
                 readFileOrNothing(Err) + (Why.empty() ? "" : Why + "\n")};
}

} // namespace ksplit
