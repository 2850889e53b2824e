// In a kernel with very many paths of calls, a callee that stays a call is copied once and then
// summarized. Each kernel here makes its first call on spare data, so that a summary decides what
// crosses the cut.
#include "include/data.cuh"

#define TWICE(text) text text
#define EIGHT_TIMES(text) TWICE(TWICE(TWICE(text)))
// Makes a function large enough for a summary.
#define STIR(x) TWICE(EIGHT_TIMES(x = (x ^ x >> 7) * 0x9e3779b9u + 1;))
// A call in a macro cannot be expanded.
#define CALL(call) (call)

__device__ __noinline__ unsigned stir(unsigned x) { STIR(x) return x; }
__device__ __noinline__ unsigned stir8(unsigned x) { EIGHT_TIMES(x = stir(x);) return x; }
__device__ __noinline__ unsigned stir64(unsigned x) { EIGHT_TIMES(x = stir8(x);) return x; }
__device__ __noinline__ unsigned crowd(unsigned x) { TWICE(EIGHT_TIMES(x = stir64(x);)) return x; }

__device__ unsigned peek(const unsigned *cell) { unsigned x = *cell; STIR(x) return x; }
__device__ void poke(unsigned *cell, unsigned x) { STIR(x) *cell = x; }

__global__ void readsMemory(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  out[i] = CALL(peek(&spare));
  unsigned old = CALL(peek(a + i));
  a[i] = 0;
  // ksplit: cut
  out[i] += old;
}

__global__ void writesMemory(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  CALL(poke(&spare, 1));
  unsigned old = a[i];
  CALL(poke(a + i, spare));
  // ksplit: cut
  out[i] = old;
}

__global__ void writesLocal(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  CALL(poke(&spare, 1));
  unsigned pair[2] = {1, 2};
  CALL(poke(pair + i % 2, a[i]));
  a[i] = spare;
  // ksplit: cut
  out[i] = pair[0] - pair[1];
}

struct Cursor {
  unsigned *at;
  __device__ void put(unsigned x) { STIR(x) *at++ = x; }
};

__global__ void writesThroughMember(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  Cursor first = {&spare};
  CALL(first.put(1));
  unsigned pair[2] = {1, 2};
  Cursor second = {pair};
  CALL(second.put(a[i]));
  a[i] = spare;
  // ksplit: cut
  CALL(second.put(3));
  out[i] = pair[0] - pair[1];
}

__device__ unsigned *pick(unsigned *pair, unsigned x) { STIR(x) return pair + x / 8 % 2; }

__global__ void returnsAddress(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  unsigned unused[2] = {spare, 0};
  out[i] = *CALL(pick(unused, 1));
  unsigned pair[2] = {1, 2};
  unsigned *chosen = CALL(pick(pair, a[i]));
  a[i] = 0;
  // ksplit: cut
  *chosen += 5;
  out[i] += pair[0] * pair[1];
}

__device__ unsigned cells[kCount];
__device__ unsigned swapCell(unsigned x) {
  unsigned &cell = cells[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned old = cell;
  STIR(x)
  cell = x;
  return old;
}

__global__ void namesVariable(unsigned *a, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  CALL(swapCell(spare));
  unsigned old = cells[i];
  CALL(swapCell(a[i]));
  // ksplit: cut
  out[i] = old + CALL(swapCell(2));
}

__global__ void writesShared(unsigned *a, unsigned *out, int n) {
  __shared__ unsigned tile[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned spare = crowd(i);
  CALL(poke(&spare, 1));
  out[i] = CALL(peek(&spare));
  CALL(poke(tile + threadIdx.x, a[i]));
  // ksplit: cut
  out[i] += CALL(peek(tile + threadIdx.x));
}

unsigned *numbers() { return integers<unsigned>(); }

int main() {
  readsMemory<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  writesMemory<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  writesLocal<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  writesThroughMember<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  returnsAddress<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  namesVariable<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  writesShared<<<kGrid, kBlock>>>(numbers(), numbers(), kCount);
  return finish();
}
