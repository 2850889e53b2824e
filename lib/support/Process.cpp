#include "support/Process.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "support/Log.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/ThreadPool.h"
#include <future>
#include <pthread.h>
#include <unistd.h>

namespace ksplit {

llvm::Expected<Outcome> run(const Command &What) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Capture = joinPath(Scratch->path(), "output");

  // LLVM cannot set a child's folder; env can.
  std::vector<llvm::StringRef> Words = {"env", "-C", What.Folder};
  llvm::append_range(Words, What.Environment);
  Arguments Limited = What.Words;
  if (hasPassed(What.Until))
    return failForTime();
  if (What.Until)
    limitTo(*What.Until - std::chrono::steady_clock::now(), Limited);
  llvm::append_range(Words, Limited);
  logDetail("running " + llvm::join(What.Words, " "));

  std::string Why;
  bool NotStarted = false;
  int Status = llvm::sys::ExecuteAndWait("/usr/bin/env", Words, std::nullopt,
                                         {"", Capture, Capture}, 0, 0, &Why,
                                         &NotStarted);
  if (NotStarted)
    return fail(Problem::Process,
                "cannot run '" + What.Words.front() + "': " + Why);
  if (Status != 0 && hasPassed(What.Until))
    return failForTime();
  auto Output = readFile(Capture);
  if (!Output)
    return Output.takeError();
  return Outcome{Status, *Output + Why};
}

void limitTo(std::chrono::duration<double> Time, Arguments &Words) {
  // For `timeout`, zero is no limit.
  Words.insert(Words.begin(), {"timeout", "--kill-after=5",
                               std::to_string(std::max(Time.count(), 0.001))});
}

llvm::Error failForTime() { return fail(Problem::Budget, TimeRanOut); }

llvm::Error become(Command What) {
  for (std::string &Setting : What.Environment)
    putenv(Setting.data());
  std::vector<char *> Pointers;
  for (std::string &Word : What.Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  execvp(Pointers.front(), Pointers.data());
  return fail(Problem::Process, "cannot run '" + What.Words.front() +
                                    "': " + llvm::sys::StrError());
}

Arguments splitWords(llvm::StringRef Line) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Line, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::string shellQuote(llvm::StringRef Text) {
  return "'" + llvm::join(llvm::split(Text, '\''), "'\\''") + "'";
}

int withDeepStacks(llvm::function_ref<int()> Task) {
  constexpr size_t StackBytes = 512 << 20;
  pthread_attr_t Default;
  pthread_attr_init(&Default);
  pthread_attr_setstacksize(&Default, StackBytes);
  pthread_setattr_default_np(&Default);
  pthread_attr_destroy(&Default);
  return std::async(std::launch::async, Task).get();
}

void inParallel(size_t Count, unsigned Jobs,
                llvm::function_ref<void(size_t)> Task) {
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
  for (size_t Index = 0; Index < Count; ++Index)
    Pool.async([=] { Task(Index); });
  Pool.wait();
}

} // namespace ksplit
