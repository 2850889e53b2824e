// Heavy arms that the arguments select, each kernel launched with every choice.
// Usage: modes [THREADS]
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

template <int N> __device__ double heavy(double seed) {
  double terms[N];
#pragma unroll
  for (int k = 0; k < N; ++k)
    terms[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < 3; ++round)
#pragma unroll
    for (int k = 0; k < N; ++k)
      terms[k] += 0.001 * terms[(k + 7) % N];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    sum += terms[k];
  return 0.001 * sum;
}

__global__ void cases(double *data, int n, int mode) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = data[i];
  switch (mode % 6) {
  case 0:
    x += 1;
    if (i % 2)
      break;
  case 1:
  case 2:
    x = heavy<100>(x);
  case 3:
    x *= 3;
    break;
  default:
    data[i] = heavy<40>(x);
    return;
  case 5:
    x = -x;
  }
  data[i] = x;
}

enum class Method : unsigned char { Copy, Smooth, Solve };
struct Settings {
  Method method;
  unsigned flags;
};

__device__ double advance(double x, Settings settings) {
  bool isExact = settings.flags & 4;
  if (settings.method == Method::Copy)
    return x + 1;
  else if (settings.method == Method::Smooth || !isExact)
    return 0.5 * x;
  else
    return heavy<100>(x);
}

__global__ void inLoopAndCallee(double *data, int n, Settings settings) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < 2 && i < n; ++step)
    data[i] = advance(data[i], settings);
}

// These modes are in device memory, where the wrapper cannot look.
__constant__ int gRefines[2];

__global__ void modeOnDevice(double *data, int n, const Settings *settings, int which) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  data += i;
  if (gRefines[which])
    *data = heavy<40>(*data);
  switch (settings[which].method) {
  case Method::Solve:
    *data = heavy<100>(*data);
    break;
  default:
    *data += 1;
  }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 333;
  double *host = new double[n];
  for (int i = 0; i < n; ++i)
    host[i] = 1.0 / (i + 2);
  auto fresh = [&] {
    double *data = nullptr;
    cudaMalloc(&data, n * sizeof(double));
    cudaMemcpy(data, host, n * sizeof(double), cudaMemcpyHostToDevice);
    return data;
  };
  for (int mode = -1; mode < 7; ++mode)
    cases<<<(n + 127) / 128, 128>>>(fresh(), n, mode);
  for (Method method : {Method::Copy, Method::Smooth, Method::Solve})
    for (unsigned flags : {3u, 4u})
      inLoopAndCallee<<<(n + 127) / 128, 128>>>(fresh(), n, Settings{method, flags});
  const int refines[] = {0, 1};
  cudaMemcpyToSymbol(gRefines, refines, sizeof refines);
  Settings *settings = nullptr;
  cudaMalloc(&settings, 2 * sizeof(Settings));
  for (Method method : {Method::Copy, Method::Solve}) {
    const Settings both[] = {{method, 4}, {method, 4}};
    cudaMemcpy(settings, both, sizeof both, cudaMemcpyHostToDevice);
    for (int which : {0, 1})
      modeOnDevice<<<dim3(7, (n + 111) / 112), 16>>>(fresh(), n, settings, which);
  }
  modeOnDevice<<<1, 16>>>(nullptr, 0, nullptr, 0);
  delete[] host;
  return cudaDeviceSynchronize() != cudaSuccess;
}
