#include "support/Interruption.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include <atomic>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ksplit {

PathLock::PathLock(const std::string &Path, bool Waits)
    : Descriptor(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW)) {
  if (Descriptor < 0)
    return;
  IsHeld = llvm::sys::RetryAfterSignal(-1, flock, Descriptor,
                                       LOCK_EX | (Waits ? 0 : LOCK_NB)) == 0;
  struct stat Opened{};
  struct stat Named{};
  IsLost = (!IsHeld && errno == EWOULDBLOCK) ||
           fstat(Descriptor, &Opened) != 0 ||
           lstat(Path.c_str(), &Named) != 0 || Opened.st_ino != Named.st_ino;
  IsHeld &= !IsLost;
}

PathLock::~PathLock() {
  if (Descriptor >= 0)
    close(Descriptor);
}

static std::atomic<int> Pending;

DeferredSignals::DeferredSignals() {
  struct sigaction Note{};
  Note.sa_flags = SA_RESTART;
  Note.sa_handler = [](int Signal) {
    if (Signal != SIGXFSZ)
      Pending = Signal;
  };
  for (auto [Signal, Old] : llvm::zip(Signals, Before))
    sigaction(Signal, &Note, &Old);
}

DeferredSignals::~DeferredSignals() {
  for (auto [Signal, Old] : llvm::zip(Signals, Before))
    sigaction(Signal, &Old, nullptr);
  if (int Signal = Pending.exchange(0))
    std::ignore = raise(Signal);
}

} // namespace ksplit
