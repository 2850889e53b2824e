// Copies of the program's memory: on the GPU while it has room, where they are
// compared and put back at its own speed, and otherwise on the host.
#ifndef KSPLIT_MEASURE_CHECKER_STORE_H
#define KSPLIT_MEASURE_CHECKER_STORE_H

#include "Allocations.h"
#include <cuda.h>
#include <memory>
#include <vector>

namespace ksplit::checker {

using Content = std::vector<unsigned char>;

struct Stretch {
  uint64_t Address;
  uint64_t Bytes;
  bool OnHost;
  /// On the current context's own device.
  bool IsNear;
};

class Copy {
public:
  /// The bytes on the host, in \p Buffer if they have to be fetched.
  const unsigned char *read(Content &Buffer) const;

private:
  friend class Store;

  uint64_t Bytes = 0;
  CUdeviceptr OnDevice = 0;
  Content OnHost;
  /// Gives the room back to the store.
  std::shared_ptr<void> Lease;
};

/// Outlives its copies. Each method throws if it fails.
class Store {
public:
  static constexpr uint64_t MostBytes = uint64_t(8) << 20;

  Store();
  ~Store();
  Store(const Store &) = delete;
  Store &operator=(const Store &) = delete;

  Stretch locate(uint64_t Address, uint64_t Bytes,
                 const Allocation &Within) const;
  Copy keep(const Stretch &Where);
  static void putBack(const Copy &Kept, const Stretch &Where);
  /// The indices at which memory is not what the copy holds.
  std::vector<size_t>
  findDifferent(const std::vector<std::pair<Stretch, const Copy *>> &Pairs);

private:
  /// Zero if there is no room.
  CUdeviceptr allocate(uint64_t Bytes);

  CUcontext Context = nullptr;
  CUdevice Device = 0;
  CUmodule Module = nullptr;
  CUfunction Differ = nullptr;
  uint64_t SpareDeviceBytes = 0;
  uint64_t SpareHostBytes = 0;
  std::vector<CUdeviceptr> Allocated;
  /// By size. Each candidate's changes need the same sizes again.
  std::multimap<uint64_t, CUdeviceptr> Unused;
  Content Staging;
};

} // namespace ksplit::checker

#endif
