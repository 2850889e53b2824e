// What lets a run end cleanly on a signal, and the next one tidy up after a
// kill.
#ifndef KSPLIT_SUPPORT_INTERRUPTION_H
#define KSPLIT_SUPPORT_INTERRUPTION_H

#include <array>
#include <csignal>
#include <string>

namespace ksplit {

/// Marks a file or folder as in use. The mark goes with the process, so one
/// that can be locked was left behind.
class PathLock {
public:
  explicit PathLock(const std::string &Path, bool Waits = false);
  PathLock(const PathLock &) = delete;
  ~PathLock();

  /// False also where the file system has no locks.
  bool isHeld() const { return IsHeld; }
  /// Another process holds it, or has removed the path.
  bool isLost() const { return IsLost; }

private:
  int Descriptor;
  bool IsHeld = false;
  bool IsLost = true;
};

/// Puts off Ctrl-C and its like until this object ends. A file that grows past
/// its limit is an error of that write.
class DeferredSignals {
public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals &) = delete;
  ~DeferredSignals();

private:
  static constexpr std::array Signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT,
                                         SIGXFSZ};
  std::array<struct sigaction, Signals.size()> Before{};
};

} // namespace ksplit

#endif
