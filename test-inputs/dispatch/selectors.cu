// The ways in which ordinary code switches off a heavy arm, each launched with every choice.
#include <cmath>
#include <initializer_list>

template <int N> __device__ double heavy(double seed) {
  double terms[N];
#pragma unroll
  for (int k = 0; k < N; ++k)
    terms[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < 3; ++round)
#pragma unroll
    for (int k = 0; k < N; ++k)
      terms[k] += 0.001 * terms[(k + 7) % N];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    sum += terms[k];
  return 0.001 * sum;
}

__device__ double &own(double *data) { return data[blockIdx.x * blockDim.x + threadIdx.x]; }

struct Level {
  short level;
};

class Model : public Level {
  enum class Kind : unsigned char { Off, Rough, Exact } kind;
  float strength;
  const double *table;

public:
  Model(int choice, const double *table)
      : Level{short(choice - 2)}, kind(Kind(choice % 3)), strength(choice - 3), table(choice & 1 ? table : nullptr) {}
  __device__ bool isExact() const { return kind == Kind::Exact; }
  __device__ bool isStrong() const { return strength > 0.5; }
  __device__ const double *lookup() const { return table; }
  __device__ int order() const {
    if (kind == Kind::Off)
      return 0;
    if (level < 0)
      return 1;
    return level + 1;
  }
  __device__ double refine(double x) const {
    if (!isExact())
      return x + 1;
    x *= 0.5;
    return heavy<100>(x);
  }
};

__global__ void byGetter(double *data, Model model) { own(data) = model.isExact() ? heavy<100>(own(data)) : own(data) + 1; }

__global__ void byTwoGetters(double *data, Model model) {
  double x = own(data) + 1;
  if (model.isStrong() && model.lookup())
    x = heavy<100>(x);
  own(data) = x;
}

__global__ void bySeveralReturns(double *data, Model model) {
  double x = own(data) + 1;
  if (model.order() >= 2)
    x = heavy<100>(x);
  own(data) = x;
}

__global__ void byEarlyReturn(double *data, Model model) { own(data) = model.refine(own(data)); }

__global__ void byContinue(double *data, int mode) {
  double x = own(data);
  for (int step = 0; step < 3; ++step) {
    x += step;
    if (mode < 3 || step == 1)
      continue;
    x = heavy<100>(x);
  }
  own(data) = x;
}

__global__ void byOnePart(double *data, int mode) {
  double x = own(data);
  bool isHot = mode == 2 && x > 0.1;
  own(data) = isHot ? heavy<100>(x) : -x;
}

// A NaN takes the heavy arm of one of these, and the light arm of the other.
__global__ void ifAbove(double *data, double limit) { own(data) = limit > 0 ? heavy<100>(own(data)) : own(data) + 1; }

__global__ void unlessAtMost(double *data, float limit) { own(data) = limit <= 0 ? own(data) + 1 : heavy<100>(own(data)); }

__global__ void together(double *data, bool first, bool second, bool third) {
  double x = own(data), a[30], b[30], c[30];
  for (int k = 0; k < 30; ++k)
    a[k] = b[k] = c[k] = 0;
#pragma unroll 1
  for (int round = 0; round < 3; ++round) {
    if (first)
      for (int k = 0; k < 30; ++k)
        x += 0.01 * (a[k] += 0.1 * x);
    if (second)
      for (int k = 0; k < 30; ++k)
        x += 0.02 * (b[k] -= 0.1 * x);
    if (third)
      for (int k = 0; k < 30; ++k)
        x -= 0.03 * (c[k] += 0.2 * x);
    x *= 0.9;
  }
  own(data) = x;
}

int main() {
  constexpr int kThreads = 128;
  double host[kThreads];
  for (int i = 0; i < kThreads; ++i)
    host[i] = 1.0 / (i + 2);
  auto fresh = [&] {
    double *data = nullptr;
    cudaMalloc(&data, sizeof host);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    return data;
  };
  const double *table = fresh();
  for (int choice = 0; choice < 8; ++choice) {
    Model model(choice, table);
    byGetter<<<1, kThreads>>>(fresh(), model);
    byTwoGetters<<<1, kThreads>>>(fresh(), model);
    bySeveralReturns<<<1, kThreads>>>(fresh(), model);
    byEarlyReturn<<<1, kThreads>>>(fresh(), model);
    byContinue<<<1, kThreads>>>(fresh(), choice);
    byOnePart<<<1, kThreads>>>(fresh(), choice);
    together<<<1, kThreads>>>(fresh(), choice & 1, choice & 2, choice & 4);
  }
  for (double limit : {-1.0, -0.0, 0.0, 1e-320, -1e-320, 1e-40, 2.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    ifAbove<<<1, kThreads>>>(fresh(), limit);
    unlessAtMost<<<1, kThreads>>>(fresh(), float(limit));
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
