// dim3 and the vector types, with CUDA's alignments.
#ifndef KSPLIT_EXECUTOR_VECTORS_H
#define KSPLIT_EXECUTOR_VECTORS_H

#define EXECUTOR_VECTORS(name, T)                                              \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
  struct name##3 { T x, y, z; };                                               \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                 \
    T x, y, z, w;                                                              \
  };                                                                           \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                   \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }           \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

EXECUTOR_VECTORS(char, signed char)
EXECUTOR_VECTORS(uchar, unsigned char)
EXECUTOR_VECTORS(short, short)
EXECUTOR_VECTORS(int, int)
EXECUTOR_VECTORS(uint, unsigned)
EXECUTOR_VECTORS(float, float)
EXECUTOR_VECTORS(double, double)

#undef EXECUTOR_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#endif
