// The calls of Thrust that ksplit describes. The program prints what they return and what they leave.
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

// Its operator is not const, and changes nothing.
struct Mix {
  unsigned *counts;
  __host__ __device__ unsigned operator()(unsigned left, unsigned right) {
    unsigned old = counts[left % 1000];
    counts[left % 1000] = right;
    // ksplit: cut
    return old * 31 + left;
  }
};

int main() {
  const int count = 1000;
  thrust::device_vector<unsigned> a(count), b(count), c(count), d(count);
  thrust::sequence(a.begin(), a.end());
  unsigned *raw = thrust::raw_pointer_cast(b.data());
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  auto end = thrust::for_each_n(thrust::cuda::par.on(stream), thrust::make_counting_iterator(5), count - 5, [=] __device__(int i) {
    unsigned old = raw[i];
    raw[i] = 7;
    // ksplit: cut
    raw[i] += old + i * i;
  });
  printf("%d, %s\n", *end, cudaGetErrorName(cudaStreamQuery(stream)));

  auto last = thrust::transform(a.begin(), a.end(), b.begin(), c.begin(), Mix{thrust::raw_pointer_cast(d.data())});
  printf("%d\n", int(last - c.begin()));

  auto pairs = thrust::make_zip_iterator(thrust::make_tuple(b.begin(), c.begin()));
  thrust::for_each(pairs, pairs + count, [] __device__(thrust::tuple<unsigned &, unsigned &> pair) {
    unsigned old = thrust::get<0>(pair);
    thrust::get<0>(pair) = thrust::get<1>(pair);
    // ksplit: cut
    thrust::get<1>(pair) = old * 3;
  });

  // In place.
  thrust::transform(thrust::cuda::par_nosync, raw, raw + count, raw, [] __device__(const unsigned &value) -> unsigned {
    unsigned square = value * value;
    // ksplit: cut
    return square + value;
  });

  // On the host, the same functor has no stages.
  thrust::host_vector<unsigned> left = a, right = b, spare(count);
  thrust::transform(left.begin(), left.end(), right.begin(), left.begin(), Mix{spare.data()});

  unsigned hash = 0;
  for (const thrust::host_vector<unsigned> &values : {left, right, thrust::host_vector<unsigned>(c), thrust::host_vector<unsigned>(d)})
    for (unsigned value : values)
      hash = hash * 2654435761u + value;
  printf("%08x\n", hash);
}
