// Lambdas and functors in a project's own loop templates.
// Splits: plain::lambda1 namesakes::lambda1 surroundings::lambda1 scaled<float, 2>::lambda1 scaled<double, 3>::lambda1
// Splits: advance::lambda1 inPlane::lambda1 stored::lambda2 listed::lambda1 generic::lambda1 inBox::lambda1 Relax<2> queued::lambda1
// Splits: constants::lambda1 inMacros::lambda1 heldConstants::lambda1 localNames::lambda1
#include "include/data.cuh"
#include "include/loops.cuh"

#define STEP(cell) a[cell] = a[cell] * rate + n

void plain(double *a, const double *b) {
  loops::each(kCount, [=] __device__(int i) {
    double old = a[i];
    a[i] = b[i];
    // ksplit: cut
    a[i] += old * b[kCount - 1 - i];
  });
}

// The loop has an `n` and an `i` too, and a macro names the captures.
void namesakes(double *a, int n, int i, float rate) {
  loops::each(kCount, [=] __device__(int cell) {
    double old = a[cell];
    STEP(cell);
    // ksplit: cut
    a[cell] += old * i - n;
  });
}

namespace units {
constexpr double kHalf = 0.5;
__device__ inline double twice(double x) { return 2 * x; }
enum class Side { Left, Right };
} // namespace units

struct Padded {
  char sign;
  double weight;
};

void surroundings(double *a, const Padded &padded) {
  using namespace units;
  namespace u = units;
  using Real = double;
  constexpr int kTerms = 3;
  const double third = 1.0 / 3;
  constexpr Side side = Side::Right;
  const double factors[2] = {padded.weight, 7};
  char small = 2;
  loops::each(kCount, [=] __device__(int i) {
    Real terms[kTerms] = {a[i], third, kHalf * small};
    a[i] = side == Side::Right ? factors[i % 2] : 0;
    // ksplit: cut
    a[i] += u::twice(terms[i % kTerms]) * padded.sign + padded.weight;
  });
}

template <class T, int By> void scaled(T *a) {
  loops::strided(kCount, [=] __device__(long at) {
    T old = a[at];
    a[at] = By;
    // ksplit: cut
    a[at] += old * By;
  });
}

namespace fluid {
template <class T> struct Solver {
  enum { kOrder = 4 };
  T *cells;
  T rate;

  __host__ __device__ T damped(T x) const { return x * rate; }
  void advance(T shift);
};

template <class Real> void Solver<Real>::advance(Real shift) {
  loops::wrapped(kCount, [=, *this] __device__(int i) {
    Real old = cells[i];
    cells[i] = shift;
    // ksplit: cut
    cells[i] += damped(old) + this->rate * kOrder;
  });
}

template <int Power> struct Relax {
  double *a;
  __device__ void operator()(int i) const {
    double old = a[i];
    a[i] = Power;
    // ksplit: cut
    a[i] += old * old;
  }
};
} // namespace fluid

// Three lambdas deep. Those for both sides are longer than their captures.
void inPlane(int *a, char width) {
  loops::plane(width, kCount / width, [=] __host__ __device__(int x, int y) {
    int old = a[y * width + x];
    a[y * width + x] = x;
    // ksplit: cut
    a[y * width + x] += old * y;
  });
}

// The lambda is called after what it has captured has changed.
void stored(double *a, double shift) {
  auto shifted = [=] __host__ __device__(double x) { return x + shift; };
  shift = 5;
  const auto body = [=] __device__(int i) {
    double old = shifted(a[i]);
    a[i] = shift;
    // ksplit: cut
    a[i] += old * shifted(2);
  };
  shift = 9;
  loops::each(kCount, body);
  loops::each(kCount / 2, body);
}

// Its list has another order than its uses.
void listed(double *a, double first, double second, int unused) {
  loops::each(kCount, [second, unused, first, a] __device__(int i) {
    double old = a[i] * first;
    a[i] = first;
    // ksplit: cut
    a[i] += old - second;
  });
}

void generic(float *a) {
  loops::each(kCount, [=] __device__(auto i) {
    float old = a[i];
    if (old < 0.25f)
      return;
    a[i] = 1;
    // ksplit: cut
    a[i] += old;
  });
}

void inBox(int *a, int3 size) {
  loops::box(size, [=] __device__(int i, int j, int k) {
    int &cell = a[(k * size.y + j) * size.x + i];
    int old = cell;
    cell = i + 10 * j;
    // ksplit: cut
    cell += old * k;
  });
}

void queued(double *a, const int *kinds) {
  loops::each(kCount, [=] __device__(int i) {
    double old = a[i];
    a[i] = 0;
    int kind = kinds[i] % 7;
    // ksplit: sort kind
    for (int turn = 0; turn < kind; ++turn)
      a[i] += old;
  });
}

// nvcc captures `scale` too, before a value of the same type.
void constants(int *a, const int offset) {
  const int scale = 3;
  loops::each(kCount, [=] __device__(int i) {
    int old = a[i] * scale;
    a[i] = offset;
    // ksplit: cut
    a[i] += old * scale - offset;
  });
}

__device__ inline double swapped(double &cell, double value) {
  double old = cell;
  cell = value;
  // ksplit: cut
  return old * cell;
}

#define SWAP_BODY \
  double twice = 2 * a[i]; \
  double product = swapped(a[i], rate); \
  for (int k = 0; k < 2; ++k) { a[i] += twice; }
#define ADD_BOTH(first, second) a[i] += first; a[i] *= second

// The cut is within what a macro calls.
void inMacros(double *a, double rate) {
  loops::each(kCount, [=] __device__(int i) { SWAP_BODY;
    ADD_BOTH(product,
             fmin(twice, 0.5) + 1); });
}

__device__ float sineOf(const float &angle) { return __sinf(angle); }

struct Gas {
  float gamma;
  int steps;
};

// nvcc folds a captured number, but not behind a reference, and no array or struct.
void heldConstants(float *a) {
  const float angle = 0.3f;
  constexpr float weights[3] = {0.7f, 5, 25};
  constexpr Gas gas{1.4f, 3};
  loops::each(kCount, [=] __device__(int i) {
    float old = a[i] * sineOf(angle) + __cosf(angle) + (i % 2 ? angle : a[i]);
    a[i] = weights[i % gas.steps];
    // ksplit: cut
    a[i] += old * __sinf(weights[0]) + __sinf(gas.gamma) * sineOf(angle);
  });
}

void localNames(double *a) {
  enum { kDensity, kEnergy = 4, kFields };
  enum class Way : char { Down = -1, Up };
  constexpr double kNever = -__builtin_huge_val();
  loops::each(kCount, [=] __device__(int i) {
    double old = a[i] + kFields;
    a[i] = kDensity + (int)Way::Down;
    // ksplit: cut
    a[i] += fmax(kNever, old * kEnergy);
  });
}

int main() {
  heldConstants(reals<float>());
  localNames(reals());
  constants(integers(), 7);
  inMacros(reals(), 1.5);
  plain(reals(), reals());
  namesakes(reals(), 3, 4, 1.5f);
  surroundings(reals(), {-1, 0.75});
  scaled<float, 2>(reals<float>());
  scaled<double, 3>(reals());
  fluid::Solver<double>{reals(), 0.5}.advance(2);
  loops::each(kCount, fluid::Relax<2>{reals()});
  inPlane(integers(), 11);
  stored(reals(), 0.25);
  listed(reals(), 2, 3, 4);
  generic(reals<float>());
  inBox(integers(), {11, 6, 5});
  queued(reals(), integers());
  return finish();
}
