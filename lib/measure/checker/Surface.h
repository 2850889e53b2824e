// The CUDA array behind a surface. It has no address, so a copy on the host
// stands for it.
#ifndef KSPLIT_MEASURE_CHECKER_SURFACE_H
#define KSPLIT_MEASURE_CHECKER_SURFACE_H

#include "Comparison.h"
#include <cuda.h>
#include <optional>

namespace ksplit::checker {

class Surface {
public:
  /// Nothing for an array that cannot be copied whole.
  static std::optional<Surface> of(CUarray Handle, CUcontext Owner);

  /// These throw if they fail. The copy stays where the first read put it.
  void read();
  void write() const;

  uint64_t address() const { return reinterpret_cast<uintptr_t>(Copy.data()); }
  uint64_t bytes() const { return RowBytes * Rows * Planes; }

  Array Elements;

private:
  CUDA_MEMCPY3D extent() const;

  CUarray Handle = nullptr;
  CUcontext Owner = nullptr;
  size_t RowBytes = 0;
  size_t Rows = 0;
  size_t Planes = 0;
  std::vector<unsigned char> Copy;
};

} // namespace ksplit::checker

#endif
