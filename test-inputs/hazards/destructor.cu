// The macro has no room for the destructor, which would run at the end of both stages.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#define LEAVE_IF(test) if (test) return
struct Counted {
  int *count;
  __device__ ~Counted() { ++*count; }
};

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Counted guard{data + i};
  LEAVE_IF(++data[i] == 0);
  // ksplit: cut
  data[i] *= 5;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: destructor.cu:16:3: error: the cut is within the life of an object with a destructor, which would run too early [ksplit-destructor]
// CHECK-NEXT: destructor.cu:16:3: note: end the scope of the object on line 13 before the cut
// CHECK-NOT: error:
