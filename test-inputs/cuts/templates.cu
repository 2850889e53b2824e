// Template kernels with several instances, and template callees.
#include "include/data.cuh"

template <class T> struct Wider {
  using Type = double;
};
template <> struct Wider<int> {
  using Type = long long;
};

template <class T, int N> __global__ void powers(T *a, T *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  typename Wider<T>::Type power[N];
  auto base = a[i];
  power[0] = base;
  for (int k = 1; k < N; ++k)
    power[k] = power[k - 1] * base;
  a[i] = T(1);
  // ksplit: cut
  out[i] = T(power[N - 1] / N + power[i % N]) + base;
}

template <int N, class T> __device__ T scaled(T *cell) {
  T old = *cell;
  *cell = N;
  // ksplit: cut
  return old * N / T(3);
}

template <class T> struct Box {
  T value;
  template <class U> __device__ U swapIn(U next) {
    T old = value;
    value = next;
    // ksplit: cut
    return old + value;
  }
};

// Here T and N mean something else than in the callees.
template <class T, int N = 4> __global__ void instances(T *a, int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  T x = scaled<N + 1>(a + i);
  int key = scaled<2>(keys + i);
  Box<int> box{key};
  a[i] += box.swapIn(x * 100) + N;
}

template <bool Negate> __global__ void chosen(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y = 1;
  if constexpr (Negate)
    y = -x;
  a[i] = 2;
  // ksplit: cut
  if constexpr (Negate)
    a[i] += y;
  else
    a[i] *= x;
}

template <class T> void launchPowers(T *a, T *out) {
  powers<T, 2><<<kGrid, kBlock>>>(a, out, kCount);
}

int main() {
  double *a = reals();
  float *f = reals<float>();
  int *keys = integers();
  powers<double, 5><<<kGrid, kBlock>>>(reals(), a, kCount);
  powers<float, 3><<<kGrid, kBlock>>>(reals<float>(), f, kCount);
  launchPowers(integers(), keys);
  instances<<<kGrid, kBlock>>>(a, keys, kCount);
  instances<float, 2><<<kGrid, kBlock>>>(f, integers(), kCount);
  chosen<true><<<kGrid, kBlock>>>(a, kCount);
  chosen<false><<<kGrid, kBlock>>>(a, kCount);
  return finish();
}
