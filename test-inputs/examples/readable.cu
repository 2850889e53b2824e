// Kernels whose stages can, or cannot, be printed in the shortest way.
#pragma nv_diag_suppress 780 // Of the two variables named `step`.
struct Flag {
  int bits;
  __device__ explicit operator bool() const { return bits > 0; }
  __device__ bool operator!() const { return bits < 0; }
};

constexpr int step = 3;

__global__ void plain(float *a) {
  float x = sinf(a[threadIdx.x]);
  // ksplit: cut
  a[threadIdx.x] = cosf(x);
}

__global__ void setOnly(int *count, float *a) {
  int drawn;
  drawn = atomicAdd(count, 1);
  if (threadIdx.x < 16) {
    // ksplit: cut
    drawn = atomicAdd(count + 1, 1);
    // ksplit: cut
    a[threadIdx.x] = sinf(a[threadIdx.x]);
    return;
  }
  a[threadIdx.x] = drawn;
}

__global__ void emptyArm(const int *bits, float *a, float *b) {
  Flag flag{bits[threadIdx.x]};
  if (flag) {
  } else {
    float x = sinf(a[threadIdx.x]);
    // ksplit: cut
    b[threadIdx.x] = cosf(x);
  }
}

__global__ void negated(const int *marks, float *a, float *b) {
  int t = threadIdx.x, mark = marks[t];
  if ( t > 2 ) {
    if (!mark) {
    } else {
      float x = sinf(a[t]);
      // ksplit: cut
      b[t] = cosf(x);
    }
  }
}

__global__ void namesake(float *a, int n) {
  float x = a[threadIdx.x];
  for (int step = 0; x < n; ++step) {
    x += sinf(x) + step;
    // ksplit: cut
    x += 1;
  }
  a[threadIdx.x] = x * step;
}

int main() {
  plain<<<1, 32>>>(nullptr);
  setOnly<<<1, 32>>>(nullptr, nullptr);
  emptyArm<<<1, 32>>>(nullptr, nullptr, nullptr);
  negated<<<1, 32>>>(nullptr, nullptr, nullptr);
  namesake<<<1, 32>>>(nullptr, 1);
}
