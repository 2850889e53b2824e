// Acts from a thread of its own when a wait takes too long. Plain C++, with no
// CUDA.
#ifndef KSPLIT_MEASURE_CHECKER_WATCHDOG_H
#define KSPLIT_MEASURE_CHECKER_WATCHDOG_H

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace ksplit::checker {

class Watchdog {
public:
  using Clock = std::chrono::steady_clock;

  Watchdog() : Thread([this] { watch(); }) {}
  ~Watchdog() {
    {
      std::scoped_lock Lock(Mutex);
      IsEnding = true;
    }
    Changed.notify_one();
    Thread.join();
  }
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;

  /// In place of what it was armed with before.
  void arm(std::chrono::seconds Patience, std::function<void()> OnExpiry) {
    std::scoped_lock Lock(Mutex);
    Deadline = Clock::now() + Patience;
    Expire = std::move(OnExpiry);
    // Each launch arms it, so most must not wake the thread.
    if (Deadline < WakesAt)
      Changed.notify_one();
  }

  void disarm() {
    std::scoped_lock Lock(Mutex);
    Expire = nullptr;
  }

private:
  void watch() {
    std::unique_lock Lock(Mutex);
    while (!IsEnding) {
      if (Expire && Clock::now() >= Deadline) {
        Expire();
        Expire = nullptr;
      }
      WakesAt = Clock::now() < Deadline || Expire
                    ? Deadline
                    : Clock::now() + std::chrono::hours(1);
      Changed.wait_until(Lock, WakesAt);
    }
  }

  std::mutex Mutex;
  std::condition_variable Changed;
  std::function<void()> Expire;
  Clock::time_point Deadline;
  Clock::time_point WakesAt;
  bool IsEnding = false;
  std::thread Thread;
};

} // namespace ksplit::checker

#endif
