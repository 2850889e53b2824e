// The child would have to finish before the next stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 -rdc=true 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void child(int *cell) { *cell += 1; }

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  child<<<1, 1>>>(data + i);
  // ksplit: cut
  data[512 + i] = i;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: device_launch.cu:9:3: error: the kernel launches work from the device [ksplit-device-launch]
// CHECK-NEXT: device_launch.cu:9:3: note: launch that work from the host
// CHECK-NOT: error:
