// Clang has the first of these builtins and GCC has not. Both have the second.
#define HAS(name) __has_builtin(name)
#if HAS(__builtin_bitreverse32) || !__has_builtin(__builtin_expect)
constexpr int kWidth = 4;
#else
constexpr int kWidth = 8;
#endif

__global__ void widened(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
  out[1] = kWidth;
}
