// A table in shared memory is filled behind one barrier, and then only read by an event loop, which gets queues.
#include <vector>

// Keeps an N by N matrix in registers.
template <int N> __device__ double relax(double seed) {
  double m[N][N];
#pragma unroll
  for (int r = 0; r < N; ++r)
#pragma unroll
    for (int c = 0; c < N; ++c)
      m[r][c] = seed / (1 + r + 2 * c);
#pragma unroll 1
  for (int sweep = 0; sweep < 4; ++sweep)
#pragma unroll
    for (int r = 0; r < N; ++r)
#pragma unroll
      for (int c = 0; c < N; ++c)
        m[r][c] = 0.5 * m[r][c] + 0.25 * m[c][(r + 1) % N] * m[(r + 3) % N][c];
  double sum = 0;
#pragma unroll
  for (int r = 0; r < N; ++r)
#pragma unroll
    for (int c = 0; c < N; ++c)
      sum += m[r][c];
  return sum;
}

__global__ void wander(const float *odds, const int *next, double *out, int n) {
  __shared__ float table[128];
  table[threadIdx.x] = odds[threadIdx.x];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = i * 2654435761u + 1;
  int cell = i;
  double energy = 1;
  while (energy > 0.05) {
    state = state * 1664525u + 1013904223u;
    float draw = (state >> 8) * 0x1p-24f;
    cell = next[cell];
    if (draw < table[cell % 128]) {
      energy *= 0.5 / (1 + fabs(relax<10>(energy * draw)));
    } else if (draw < 2 * table[cell % 128]) {
      energy *= 0.6 / (1 + fabs(relax<8>(energy - draw)));
    } else {
      energy *= 0.8;
    }
  }
  out[i] = energy + cell;
}

int main() {
  const int n = 1 << 21;
  std::vector<int> links(n);
  for (int i = 0; i < n; ++i)
    links[i] = (i * 40503u + 977u) % n;
  int *next;
  double *out;
  cudaMalloc(&next, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(double));
  cudaMemcpy(next, links.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  std::vector<float> chances(128, 0.03f);
  float *odds;
  cudaMalloc(&odds, 128 * sizeof(float));
  cudaMemcpy(odds, chances.data(), 128 * sizeof(float), cudaMemcpyHostToDevice);
  wander<<<n / 128, 128>>>(odds, next, out, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
