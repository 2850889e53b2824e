#include "support/Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include <mutex>

namespace ksplit {

static bool ShowsProgress = false;

void setShowsProgress(bool Shows) {
  ShowsProgress = Shows && llvm::errs().is_displayed();
}

void withProgress(llvm::StringRef Doing, size_t Count, unsigned Jobs,
                  llvm::function_ref<void(size_t)> Task) {
  if (!ShowsProgress || Count < 2)
    return inParallel(Count, Jobs, Task);
  constexpr size_t Width = 30;
  std::mutex Lock;
  size_t Done = 0;
  auto Draw = [&] {
    std::string Bar(Width * Done / Count, '#');
    Bar.resize(Width, '.');
    std::string Line =
        llvm::formatv("[{0}] {1}/{2} {3}", Bar, Done, Count, Doing);
    llvm::errs() << (Done < Count ? Line : std::string(Line.size(), ' ')) +
                        "\r";
  };
  Draw();
  inParallel(Count, Jobs, [&](size_t Index) {
    Task(Index);
    std::scoped_lock Hold(Lock);
    ++Done;
    Draw();
  });
}

} // namespace ksplit
