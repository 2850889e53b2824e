// Lambdas and functors in the loops of Kokkos, RAJA and AMReX. Labels and waits are printed, so they are compared too.
// Splits: counted::lambda1 Phases(First) Phases(Second) boxes::lambda1 boxes::lambda2 wrappers::lambda1 wrappers::lambda2
// Splits: wrappers::lambda3 raja<32>::lambda1 raja<32>::lambda2 grids::lambda1 grids::lambda2 grids::lambda3
#include "include/data.cuh"
#include "include/imitations.cuh"

// Counts its owners on the host, as Kokkos's does.
class View {
  double *data;
  int *owners;

public:
  View(double *data, int *owners) : data(data), owners(owners) { ++*owners; }
  __host__ __device__ View(const View &other) : data(other.data), owners(other.owners) { count(1); }
  __host__ __device__ ~View() { count(-1); }
  __host__ __device__ double &operator()(long i) const { return data[i]; }
  __host__ __device__ void count(int change) {
#ifndef __CUDA_ARCH__
    *owners += change;
#endif
  }
};

void counted(View a, double shift) {
  Kokkos::parallel_for("counted", kCount, KOKKOS_LAMBDA(const int &i) {
    double old = a(i);
    a(i) = shift;
    // ksplit: cut
    a(i) += old * i;
  });
}

struct First {};
struct Second {};
struct Phases {
  View a;

  __device__ void operator()(First, long i) const {
    double old = a(i);
    a(i) = 1;
    // ksplit: cut
    a(i) += old * i;
  }
  __device__ void operator()(const Second &, long i) const {
    double old = a(i);
    a(i) = 2;
    // ksplit: cut
    a(i) *= old + i;
  }
  void run(cudaStream_t stream) const {
    using namespace Kokkos;
    parallel_for(RangePolicy<Cuda, First>(5, kCount - 7, {stream}), *this);
    ::Kokkos::parallel_for("second", RangePolicy<Cuda, Second>(0, kCount, {stream}), *this);
  }
};

void boxes(int *a, int *b) {
  Kokkos::MDRangePolicy<Kokkos::Rank<2, Kokkos::Iterate::Right>> plane{{{}, {-2, 1}, {15, 19}}};
  Kokkos::parallel_for(plane, KOKKOS_LAMBDA(int i, int j) {
    int old = a[(i + 2) * 19 + j];
    a[(i + 2) * 19 + j] = i;
    // ksplit: cut
    a[(i + 2) * 19 + j] += old * j;
  });
  Kokkos::MDRangePolicy<Kokkos::Rank<3>> box{{{}, {1, 0, 2}, {9, 5, 8}}};
  Kokkos::parallel_for("box", box, KOKKOS_LAMBDA(int i, int j, int k) {
    int old = b[(k * 5 + j) * 8 + i];
    b[(k * 5 + j) * 8 + i] = i - j;
    // ksplit: cut
    b[(k * 5 + j) * 8 + i] += old * k;
  });
}

#define EACH(count, body) Kokkos::parallel_for(__func__, count, body)

namespace project {
// The last call below passes a policy that no description covers.
template <class Work, class Body> void forward(const char *label, const Work &work, const Body &body) {
  Kokkos::parallel_for(label, work, body);
}
template <class Body> void overPlane(const std::string &label, int width, int height, const Body &body) {
  Kokkos::parallel_for(label, width * height, KOKKOS_LAMBDA(int index) { body(index / width, index % width); });
}
} // namespace project

void wrappers(double *a, int width) {
  project::forward("forwarded", kCount, KOKKOS_LAMBDA(int i) {
    double old = a[i];
    a[i] = 3;
    // ksplit: cut
    a[i] += old;
  });
  project::overPlane("plane", width, kCount / width, KOKKOS_LAMBDA(int j, int i) {
    double old = a[j * width + i];
    a[j * width + i] = j;
    // ksplit: cut
    a[j * width + i] += old * i;
  });
  auto body = KOKKOS_LAMBDA(int i) {
    double old = a[i];
    a[i] = -1;
    // ksplit: cut
    a[i] *= old;
  };
  EACH(kCount, body);
  project::forward("teams", Kokkos::TeamPolicy{2}, KOKKOS_LAMBDA(int team, int lane) { a[team * 32 + lane] += lane; });
}

template <int Threads> void raja(double *a, cudaStream_t stream) {
  auto event = RAJA::forall<RAJA::cuda_exec<Threads, true>>(RAJA::resources::Cuda{stream}, RAJA::RangeSegment{{3, kCount}}, [=] __device__(long i) {
    double old = a[i];
    a[i] = Threads;
    // ksplit: cut
    a[i] += old * i;
  });
  check(cudaStreamSynchronize(event.resource.get_stream()));
  RAJA::forall<RAJA::cuda_exec<2 * Threads>>(RAJA::TypedRangeSegment<int>{{-3, 100}}, [=] __device__(int i) {
    double old = a[i + 3];
    a[i + 3] = i;
    // ksplit: cut
    a[i + 3] -= old;
  });
}

using namespace amrex;

void grids(int *a, int *b, int *c) {
  const Box box{{-1, 0, 2}, {9, 5, 6}};
  for (int count : {kCount, 0, -1})
    ParallelFor<32>(count, [=] __device__(int i) noexcept {
      int old = a[i];
      a[i] = 7;
      // ksplit: cut
      a[i] += old * i;
    });
  amrex::ParallelFor(box, [=] __device__(int i, int j, int k) {
    int &cell = b[((k - 2) * 6 + j) * 11 + i + 1];
    int old = cell;
    cell = i * j;
    // ksplit: cut
    cell += old * k;
  });
  // The components of a cell come in order.
  amrex::ParallelFor(box, 3, [=] __device__(int i, int j, int k, int n) {
    int &cell = c[((k - 2) * 6 + j) * 11 + i + 1];
    int old = cell;
    cell = n;
    // ksplit: cut
    cell += 3 * old;
  });
}

int main() {
  int owners = 0;
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  counted(View(reals(), &owners), 0.5);
  Phases{View(reals(), &owners)}.run(stream);
  printf("%d owners\n", owners);
  boxes(integers(), integers());
  wrappers(reals(), 9);
  raja<32>(reals(), stream);
  grids(integers(), integers(), integers());
  return finish();
}
