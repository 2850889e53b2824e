// Atomics add up the members of structs, in another order in each run.
#include <cmath>

struct Atom {
  int kind;
  float charge;
  double force[3];
};

__device__ Atom total;

__global__ void push(Atom *atoms, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double strength = exp(sin(0.37 * i)) / (1 + i % 13);
  atomicAdd(&atoms[i % count].force[0], strength);
  // ksplit: cut
  atomicAdd(&atoms[i * 7 % count].force[1], strength * strength);
  atomicAdd(&atoms[i * 7 % count].charge, float(strength));
  atomicAdd(&total.force[2], strength);
}

int main() {
  constexpr int kCount = 5000;
  Atom *atoms = nullptr;
  cudaMalloc(&atoms, kCount * sizeof(Atom));
  cudaMemset(atoms, 0, kCount * sizeof(Atom));
  push<<<2000, 128>>>(atoms, kCount);
  return cudaDeviceSynchronize();
}
