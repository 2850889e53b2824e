// Callables that cannot be split, each with a cut.
#include "../cuts/include/imitations.cuh"
#include "../cuts/include/loops.cuh"

void changing(int *a, int count) {
  loops::each(64, [=] __device__(int i) mutable {
    a[i] = ++count;
    // ksplit: cut
    a[i] += count;
  });
}

void ownVariable(int *a, int by) {
  loops::each(64, [a, twice = 2 * by] __device__(int i) {
    a[i] = twice;
    // ksplit: cut
    a[i] += twice;
  });
}

void reduction(const double *a, double *sum) {
  Kokkos::parallel_reduce(64, [=] __device__(int i, double &part) {
    part += a[i];
    // ksplit: cut
    part += a[i + 1];
  }, sum);
}

void teams(int *a) {
  Kokkos::parallel_for(Kokkos::TeamPolicy{2}, [=] __device__(int team, int member) {
    a[team * 32 + member] = 1;
    // ksplit: cut
    a[team * 32 + member] += team;
  });
}

void ownThread(int *a) {
  amrex::ParallelFor(64, [=] __device__(int i) {
    a[i] = 1;
    // ksplit: cut
    a[i] += threadIdx.x;
  });
}

#define LOOP(n, ...) loops::each(n, [=] __device__(int i) { __VA_ARGS__ })
void inMacro(int *a) {
  LOOP(64, a[i] = 1;
       // ksplit: cut
       a[i] += i;);
}
