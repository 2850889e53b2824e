// A lambda changes its copy of a captured struct. Were the capture a __grid_constant__ parameter, nvcc 13.0 would read `key` from there.
// Right: the stages store 1 ^ 6, as the kernel does.
// FLAGS: --extended-lambda
#include <cstdio>

struct Pair {
  unsigned key;
  double real;
  unsigned parts[2];
};

template <class Body> __global__ void once(Body body) { body(); }

void fold(Pair first, unsigned *out, int n) {
  once<<<1, 1>>>([=] __device__() {
    unsigned step = atomicAdd(out + 1, 1) + 6;
    // ksplit: cut
    Pair copy = first;
    if (n == 3)
      out[9] = copy.parts[out[7] & 1];
    for (int k = 0; k < n; ++k) {
      out[0] = out[4 + k] ^ copy.key;
      copy.key ^= step;
    }
  });
}

int main() {
  unsigned *out, got = 0;
  cudaMalloc(&out, 4096);
  cudaMemset(out, 0, 4096);
  fold({1, 0.5, {8, 9}}, out, 2);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  std::printf("got %u, want %u\n", got, 1 ^ 6);
  return got != (1 ^ 6);
}
