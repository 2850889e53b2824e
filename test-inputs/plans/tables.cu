// Tables of constants that tables.yaml makes static.
#include "../cuts/include/data.cuh"

#define TWICE(call) (2 * (call))
#define STEP 0.25
#define LENGTH_OF(month) monthLength(month, false)

__device__ int monthLength(int month, bool isLeap) {
  int plain[4];
  int leap[4];
  plain[0] = 31; // January
  leap[0] = 31;;
  plain[3] = 30;
  plain[1] = 28;
  plain[2] = 31;
  month %= 4;
  leap[1] = 28 + 1;
  leap[2] = 31;
  leap[3] = 30;
  return isLeap ? leap[month] : plain[month];
}

__device__ int days(int month) { return monthLength(month, true) + TWICE(monthLength(month + 1, false)); }
__device__ double days(double part) { return part * STEP; }

namespace units {
constexpr double kInch = 2.54;
struct Length {
  double inches;
};
__device__ inline double centimetres(Length of, int kind) {
  const double factors[] = {kInch, kInch * 12, kInch * 36, STEP};
  return of.inches * factors[kind % (sizeof factors / sizeof factors[0])];
}
} // namespace units

template <class T, int N> __host__ __device__ T weight(int row, int column) {
  T weights[2][3] = {{1, N}, {T(2.5), 4, 5}};
  return weights[row % 2][column % 3];
}

__device__ int narrowed(int at) {
  unsigned char bytes[2][2];
  bytes[0][0] = -1;
  bytes[0][1] = 7.9;
  bytes[1][0] = 300;
  bytes[1][1] = 'a';
  char digits[] = "0123";
  return bytes[at & 1][at >> 1 & 1] + digits[at % 4];
}

struct Calendar {
  int first;
  __device__ int days(int month) const { return first + monthLength(month, false); }
};

__device__ int definedLater(int at);

__global__ void inCallees(double *a, const int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int key = keys[i];
  Calendar calendar{3};
  auto later = [&] { return days(key + 2); };
  for (int k = 0; k < days(key) % 3; ++k)
    a[i] += days(a[i]) + ::days(k);
  a[i] += centimetres(units::Length{a[i]}, key) + units::centimetres({1}, key + 1);
  a[i] += weight<float, 3>(key, i) + weight<int, 9>(i, key) + narrowed(key) + later();
  a[i] += calendar.days(key) + LENGTH_OF(key) + definedLater(key);
}

#undef STEP
#define STEP 100

__device__ int definedLater(int at) {
  constexpr short primes[5] = {2, 3, 5, 7, 11};
  return primes[at % 5];
}

// The table is not carried, though it is filled on both sides of a cut.
__global__ void overCuts(double *a, const int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float scales[3];
  scales[0] = 0.5;
  double x = a[i];
  a[i] = 0;
  scales[1] = 1.5f;
  scales[2] = 4;
  x *= scales[keys[i] % 3];
  for (int k = 0; k < 3; ++k) {
    const int shifts[2] = {STEP, -1};
    x += shifts[(keys[i] + k) % 2];
    a[i] += x * scales[k] * shifts[i % 2];
  }
}

__device__ double blend(double *cell, int key) {
  double parts[4] = {0.1, 0.2, 0.3};
  double old = *cell * parts[key % 4];
  *cell = monthLength(key, false);
  return old + parts[(key + 1) % 4];
}

// One call of `blend` is expanded for its cut, and the other calls its copy.
__global__ void inExpandedCallee(double *a, const int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double first = blend(a + i, keys[i]);
  double second = blend(a + i, i);
  a[i] += first * second;
}

template <class T> __global__ void inVariants(T *a, const int *keys, int mode, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  T signs[2] = {1, -1};
  if (mode == 0) {
    a[i] = signs[i % 2] * days(keys[i]);
  } else {
    a[i] += signs[keys[i] % 2] * monthLength(i, true);
  }
}

int main() {
  inCallees<<<kGrid, kBlock>>>(reals(), integers(), kCount);
  overCuts<<<kGrid, kBlock>>>(reals(), integers(), kCount);
  inExpandedCallee<<<kGrid, kBlock>>>(reals(), integers(), kCount);
  for (int mode : {0, 1})
    inVariants<<<kGrid, kBlock>>>(reals(), integers(), mode, kCount);
  return finish();
}
