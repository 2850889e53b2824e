// Device memory. It starts out poisoned, with a guard on either side. What
// cudaMalloc gave out is printed as a hash when it is freed or the program
// ends, and with EXECUTOR_DUMP set, word by word.
#include "machine.h"
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <list>

using executor::failWith;
using executor::machine;

namespace {

constexpr size_t kGuardBytes = 256;
constexpr unsigned char kPoison = 0xff;

class Allocation {
public:
  /// Scratch has no `number`, and is not printed.
  Allocation(size_t bytes, int number)
      : storage(bytes + 3 * kGuardBytes, kPoison), bytes(bytes),
        number(number) {}
  Allocation(const Allocation &) = delete;
  Allocation &operator=(const Allocation &) = delete;

  ~Allocation() {
    auto written = [](unsigned char byte) { return byte != kPoison; };
    if (std::any_of(start() - kGuardBytes, start(), written) ||
        std::any_of(start() + bytes, start() + bytes + kGuardBytes, written))
      executor::fault("a kernel wrote outside an allocation");
    if (number)
      print();
  }

  unsigned char *start() {
    size_t excess = reinterpret_cast<uintptr_t>(storage.data()) % kGuardBytes;
    return storage.data() + 2 * kGuardBytes - excess;
  }

  size_t size() const { return bytes; }

  bool holds(uint64_t address) {
    return address - reinterpret_cast<uintptr_t>(start()) < bytes;
  }

private:
  void print() {
    uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (size_t at = 0; at < bytes; ++at)
      hash = (hash ^ start()[at]) * 0x100000001b3;
    std::printf("allocation %d: %zu bytes, hash %016" PRIx64 "\n", number,
                bytes, hash);
    if (!std::getenv("EXECUTOR_DUMP"))
      return;
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, start() + at, sizeof word);
      std::printf("allocation %d + %zu: %016" PRIx64 "\n", number, at, word);
    }
  }

  std::vector<unsigned char> storage;
  size_t bytes;
  int number;
};

} // namespace

static std::list<Allocation> allocations;

/// As on a GPU, a call that is unsafe during a capture ruins it.
static bool disturbsCapture() {
  bool disturbs = machine().capturingElsewhere &&
                  machine().captureMode != cudaStreamCaptureModeRelaxed;
  machine().captureInvalidated |= disturbs;
  return disturbs;
}

static cudaError_t allocate(void **memory, size_t bytes, int number) {
  if (disturbsCapture())
    return failWith(cudaErrorStreamCaptureUnsupported);
  if (machine().outOfMemory)
    return failWith(cudaErrorMemoryAllocation);
  *memory = allocations.emplace_back(bytes, number).start();
  return cudaSuccess;
}

std::pair<uint64_t, uint64_t> executor::allocationAt(uint64_t address) {
  for (Allocation &each : allocations)
    if (each.holds(address))
      return {reinterpret_cast<uintptr_t>(each.start()), each.size()};
  return {};
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
  static int count = 0;
  return allocate(memory, bytes, ++count);
}

cudaError_t cudaFree(void *memory) {
  if (disturbsCapture())
    return failWith(cudaErrorStreamCaptureUnsupported);
  size_t removed = allocations.remove_if(
      [memory](Allocation &each) { return each.start() == memory; });
  return removed || !memory ? cudaSuccess : failWith(cudaErrorInvalidValue);
}

int executor::allocateScratch(void **memory, size_t bytes) {
  // The driver's errors do not become the runtime's pending one.
  cudaError_t pending = machine().pendingError;
  cudaError_t status = allocate(memory, bytes, 0);
  machine().pendingError = pending;
  if (status == cudaSuccess)
    machine().scratch.push_back({bytes, machine().device});
  return status;
}

cudaError_t cudaEventQuery(cudaEvent_t) {
  if (disturbsCapture())
    return failWith(cudaErrorStreamCaptureUnsupported);
  return machine().isBusy ? cudaErrorNotReady : cudaSuccess;
}
