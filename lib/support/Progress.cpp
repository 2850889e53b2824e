#include "support/Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include <atomic>
#include <future>

namespace ksplit {

static bool ShowsProgress = false;

void setShowsProgress(bool Shows) { ShowsProgress = Shows; }

/// Returns the width of the line.
static size_t drawBar(llvm::StringRef Doing, size_t Done, size_t Count) {
  constexpr size_t Width = 30;
  std::string Bar(Width * Done / Count, '#');
  Bar.resize(Width, '.');
  std::string Line =
      llvm::formatv("[{0}] {1}/{2} {3}", Bar, Done, Count, Doing);
  llvm::errs() << Line + "\r";
  return Line.size();
}

void withProgress(llvm::StringRef Doing, size_t Count, unsigned Jobs,
                  llvm::function_ref<void(size_t)> Task) {
  using namespace std::chrono_literals;
  if (!ShowsProgress || Count == 0)
    return inParallel(Count, Jobs, Task);
  std::atomic<size_t> Done = 0;
  std::future<void> Work = std::async(std::launch::async, [&] {
    inParallel(Count, Jobs, [&](size_t Index) {
      Task(Index);
      ++Done;
    });
  });
  if (!llvm::errs().is_displayed()) {
    for (auto Waited = 15s; Work.wait_for(15s) == std::future_status::timeout;
         Waited += 15s)
      llvm::errs() << llvm::formatv("ksplit: {0} of {1} {2} after {3} s\n",
                                    Done.load(), Count, Doing, Waited.count())
                          .str();
    return;
  }
  size_t Width = 0;
  do
    Width = drawBar(Doing, Done, Count);
  while (Work.wait_for(200ms) == std::future_status::timeout);
  llvm::errs() << std::string(Width, ' ') + "\r";
}

} // namespace ksplit
