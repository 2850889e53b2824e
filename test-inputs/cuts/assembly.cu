// Assembly keeps its operands, its memory and, if it is volatile, its place.
#include "include/data.cuh"

__global__ void cursor(int *cells, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int before = cells[2 * i];
  int *at = cells + 2 * i;
  asm volatile("st.s32 [%0], %1; add.u64 %0, %0, 4;" : "+l"(at) : "r"(i) : "memory");
  // ksplit: cut
  out[i] = before + *at + cells[2 * i];
}

// The address of a local comes out of the assembly as another operand.
__global__ void passedOn(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int local = out[i]++, kept;
  {
    int *from = &local, *to;
    asm("mov.u64 %0, %1;" : "=l"(to), "+l"(from));
    *to += 5;
    kept = atomicAdd(out + i, 1);
  }
  // ksplit: cut
  out[i] += local + kept;
}

__global__ void once(int *counts, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int seen, unused, twice;
  asm volatile("ld.global.s32 %0, [%1];" : "=r"(seen) : "l"(counts + i));
  asm volatile("atom.global.add.s32 %0, [%1], 3;" : "=r"(unused) : "l"(counts + i));
  asm("{ .reg .s32 t<2>; /* ; */ mov.s32 t1, %1; add.s32 %0, t1, t1; }" : "=r"(twice) : "r"(seen));
  // ksplit: cut
  out[i] = seen + twice;
}

int main() {
  cursor<<<kGrid, kBlock>>>(integers(2 * kCount), integers(), kCount);
  passedOn<<<kGrid, kBlock>>>(integers(), kCount);
  once<<<kGrid, kBlock>>>(integers(), integers(), kCount);
  return finish();
}
