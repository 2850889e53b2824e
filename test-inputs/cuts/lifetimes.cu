// Objects with destructors that live across cuts, static locals, and __LINE__.
#include "include/data.cuh"

// The result shows whether each destructor ran once, and in which order.
struct Mark {
  unsigned *log;
  unsigned value;
  __device__ Mark(unsigned *log, unsigned value) : log(log), value(value) { *log = *log * 3 + 1; }
  __device__ ~Mark() { *log = *log * 7 + value; }
};

struct Flush {
  double *target, sum = 0;
  __device__ ~Flush() { *target += sum; }
};

struct Pair {
  Mark first, second;
};

__global__ void scoped(unsigned *logs, double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const unsigned key = logs[i];
  Mark mark(logs + i, key);
  Flush flush = {a + i};
  if (key % 7 == 0)
    return;
  flush.sum = a[i] * 3;
  // ksplit: cut
  const Pair pair{{logs + i, 2}, {logs + i, 3}};
  for (unsigned k = 0; k < 4; ++k) {
    Mark each(logs + i, k);
    if ((key + k) % 3 == 0)
      continue;
    // ksplit: cut
    each.value += mark.value++;
    if ((key + k) % 5 == 0)
      break;
    if ((key + k) % 11 == 0)
      return;
  }
  flush.sum += pair.second.value;
}

__device__ unsigned guarded(unsigned *log, unsigned key) {
  Mark mark{log, 5};
  if (key % 2)
    return *log;
  // ksplit: cut
  switch (key % 3) {
  case 0: {
    Mark inner(log, key);
    if (key % 4)
      break;
    return *log + 1;
  }
  default:
    mark.value = key;
  }
  return *log + 2;
}

#define LEAVE_IF(test) if (test) return

__global__ void called(unsigned *logs, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] = guarded(logs + i, out[i]);
  {
    // It stays whole, as there is no room for the destructor in the macro.
    Mark whole(logs + i, 4);
    LEAVE_IF(out[i] % 3 == 0);
    ++whole.value;
  }
  ++logs[i];
}

__device__ int ticket() {
  static int next;
  return atomicAdd(&next, 1) >= 0;
}

__global__ void statics(const int *keys, double *a, int n) {
  static double weights[] = {0.5, 1.5, 2.5};
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i] * weights[keys[i] % 3];
  a[i] = ticket();
  // ksplit: cut
  a[i] += old + weights[i % 3] + ticket();
}

#define HERE __LINE__
#define NOTE(cell) ((cell) = (cell) * 1000 + HERE)

__device__ void noted(int &cell) {
  NOTE(cell);
  // ksplit: cut
  cell += __LINE__;
}

__global__ void lines(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  keys[i] = __LINE__;
  noted(keys[i]);
  NOTE(keys[i]);
}

int main() {
  scoped<<<kGrid, kBlock>>>(integers<unsigned>(), reals(), kCount);
  called<<<kGrid, kBlock>>>(integers<unsigned>(), integers<unsigned>(), kCount);
  statics<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  lines<<<kGrid, kBlock>>>(integers(), kCount);
  return finish();
}
