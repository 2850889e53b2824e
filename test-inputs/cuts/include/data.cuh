// Device arrays with other values in every element. The tests compare all
// device memory, so the programs here check nothing themselves.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

// Five full blocks and a ragged one.
constexpr int kCount = 333;
constexpr int kBlock = 64;
constexpr int kGrid = (kCount + kBlock - 1) / kBlock;

inline void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

template <class T, class Make> T *filled(int count, Make make) {
  static unsigned state = 1;
  T *host = new T[count];
  for (int i = 0; i < count; ++i) {
    state = state * 1664525u + 1013904223u;
    host[i] = make(state >> 8);
  }
  T *device = nullptr;
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] host;
  return device;
}

// Between 0 and 1.
template <class T = double> T *reals(int count = kCount) {
  return filled<T>(count, [](unsigned bits) { return T((bits + 1) / 16777259.0); });
}

// From 0 to 999.
template <class T = int> T *integers(int count = kCount) {
  return filled<T>(count, [](unsigned bits) { return T(bits % 1000); });
}

inline int finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return 0;
}
