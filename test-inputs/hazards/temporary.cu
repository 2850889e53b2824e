// An expanded call would end these temporaries before their last use.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ const float &larger(const float &x, const float &y) { return x > y ? x : y; }

__device__ const float &smaller(const float &x, const float &y, float *count) {
  *count += 1;
  // ksplit: cut
  return x < y ? x : y;
}

struct View {
  const float *at;
  __device__ View(const float &value) : at(&value) {}
};

__device__ void add(const float &amount, float *total) {
  *total += 1;
  // ksplit: cut
  *total += amount;
}

__device__ void addViewed(View amount, float *total) {
  *total += 1;
  // ksplit: cut
  *total += *amount.at;
}

__global__ void returned(float *data) { data[0] = smaller(data[1] + 1, data[2], data + 3); }
__global__ void passedOn(float *data) { add(larger(data[1], 0.5f), data); }
__global__ void wrapped(float *data) { addViewed(View(data[1] * 2), data); }

// Here each lives long enough.
__global__ void bound(float *data) { add(data[1] * 2, data); }
__global__ void named(float *data) {
  const float least = data[2] / 2;
  add(larger(data[1], least), data);
}


// CHECK: temporary.cu:30:41: error: 'smaller' cannot be expanded here: an argument or its result may refer to a temporary, which would end too soon [ksplit-callee]
// CHECK-NEXT: temporary.cu:30:41: note: keep each temporary in a variable
// CHECK-NEXT: temporary.cu:31:41: error: 'add' cannot be expanded here: an argument or its result may refer to a temporary, which would end too soon [ksplit-callee]
// CHECK-NEXT: temporary.cu:31:41: note: keep each temporary in a variable
// CHECK-NEXT: temporary.cu:32:40: error: 'addViewed' cannot be expanded here: an argument or its result may refer to a temporary, which would end too soon [ksplit-callee]
// CHECK-NEXT: temporary.cu:32:40: note: keep each temporary in a variable
// CHECK-NOT: error:
