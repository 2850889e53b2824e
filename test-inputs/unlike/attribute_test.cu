// Clang has this attribute and GCC has not, which no macro can make up for.
#if __has_attribute(overloadable)
constexpr int kWidth = 4;
#else
constexpr int kWidth = 8;
#endif
using Row = int[kWidth];

__global__ void reached(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
  out[1] = sizeof(Row);
}

__global__ void spared(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
  out[1] = 2;
}
