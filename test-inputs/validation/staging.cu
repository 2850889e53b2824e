// A library's call sends its functor to constant memory through a pinned buffer, as Kokkos does with a large one.
// The stages leave that buffer alone, which is no difference in the result.
#include <cstring>

#define AMREX_GPU_LAUNCH_FUNCTS_G_H_
#define AMREX_USE_CUDA
#define AMREX_GPU_MAX_THREADS 64
#define AMREX_GPU_ERROR_CHECK() (void)cudaPeekAtLastError()

namespace amrex {
struct Dim3 {
  int x, y, z;
};
struct Box {
  Dim3 low, last;
};
inline Dim3 lbound(const Box &box) { return box.low; }
inline Dim3 ubound(const Box &box) { return box.last; }
namespace Gpu {
inline cudaStream_t gpuStream() { return nullptr; }
} // namespace Gpu

__constant__ unsigned long functor[64];
void *staging;

template <class Body> __global__ void fromConstantMemory() { (*reinterpret_cast<const Body *>(functor))(int(threadIdx.x)); }
template <class Body> void ParallelFor(int count, const Body &body) {
  std::memcpy(staging, &body, sizeof body);
  cudaMemcpyToSymbolAsync(functor, staging, sizeof body, 0, cudaMemcpyHostToDevice);
  fromConstantMemory<Body><<<1, count>>>();
}
} // namespace amrex

struct Fill {
  // A store through a stored pointer may reach any memory, so the buffer is compared too.
  int *const *rows;
  __device__ void operator()(int i) const {
    int before = atomicAdd(rows[0] + i, 3);
    // ksplit: cut
    rows[0][64 + i] = before + i;
  }
};

int main() {
  int *row, **rows;
  cudaMallocHost(&amrex::staging, sizeof amrex::functor);
  std::memset(amrex::staging, 0, sizeof amrex::functor);
  cudaMalloc(&row, 128 * sizeof *row);
  cudaMemset(row, 0, 128 * sizeof *row);
  cudaMalloc(&rows, sizeof row);
  cudaMemcpy(rows, &row, sizeof row, cudaMemcpyHostToDevice);
  amrex::ParallelFor(64, Fill{rows});
  return cudaDeviceSynchronize() != cudaSuccess;
}
