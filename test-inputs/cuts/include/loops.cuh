// Loop templates, as projects write them for themselves.
#pragma once
#include <utility>

namespace loops {

template <class Body> __global__ void eachKernel(int n, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    body(i);
}
template <class Body> void each(int n, Body body) { eachKernel<<<(n + 63) / 64, 64>>>(n, body); }

// It asks for the kernel's attributes first, which loads it.
template <int Threads, class Body> __global__ void __launch_bounds__(Threads) stridedKernel(const Body body, long count) {
  for (long at = blockIdx.x * Threads + threadIdx.x; at < count; at += gridDim.x * Threads)
    body(at);
}
template <int Threads = 32, class Body> void strided(long count, Body &&body) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, stridedKernel<Threads, std::decay_t<Body>>);
  stridedKernel<Threads><<<4, Threads>>>(std::forward<Body>(body), count);
}

template <class Body> __device__ void visit(Body &&body, int i, int j, int k) { std::forward<Body>(body)(i, j, k); }
template <class Body> __global__ void boxKernel(int3 size, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z;
  if (i >= size.x || j >= size.y)
    return;
  visit(body, i, j, k);
}
template <class Body> void box(int3 size, const Body &body) {
  boxKernel<<<dim3((size.x + 7) / 8, (size.y + 3) / 4, size.z), dim3(8, 4)>>>(size, body);
}

// Each of these wraps the body in a lambda of its own.
template <class Work> __global__ void onceKernel(Work work) { work(); }
template <class Body> void wrapped(int n, const Body &body) {
  onceKernel<<<(n + 63) / 64, 64>>>([=] __device__() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
      body(i);
  });
}
template <class Body> void plane(int width, int height, Body body) {
  const char unaligned = 1;
  char offset = unaligned - 1;
  wrapped(width * height, [=] __host__ __device__(int i) { body(i % width + offset, i / width); });
}

} // namespace loops
