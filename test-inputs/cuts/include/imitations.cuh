// As much of Kokkos, RAJA and AMReX as ksplit's descriptions use. The kernels visit the indices in their own ways.
#pragma once
#include <cstdint>
#include <cstdio>
#include <string>
#include <type_traits>

#define KOKKOS_CORE_HPP
#define KOKKOS_ENABLE_CUDA
#define KOKKOS_LAMBDA [=] __host__ __device__
#define RAJA_HPP
#define RAJA_ENABLE_CUDA
#define AMREX_GPU_LAUNCH_FUNCTS_G_H_
#define AMREX_USE_CUDA
#define AMREX_GPU_MAX_THREADS 64
#define AMREX_GPU_ERROR_CHECK() (void)cudaPeekAtLastError()

namespace Kokkos {
struct Cuda {
  cudaStream_t stream = nullptr;
  cudaStream_t cuda_stream() const { return stream; }
  int cuda_device() const { return 0; }
};
enum class Iterate { Left, Right };
template <int Count, Iterate Inner = Iterate::Left> struct Rank {
  static constexpr int rank = Count;
  static constexpr Iterate inner = Inner;
};

template <class Space, class Tag = void> struct Traits {
  using execution_space = Space;
  using work_tag = Tag;
  Space where;
  const Space &space() const { return where; }
};

template <class... Given> struct RangePolicy : Traits<Given...> {
  int64_t low, high;
  RangePolicy(int64_t low, int64_t high, Cuda space = {}) : Traits<Given...>{space}, low(low), high(high) {}
  int64_t begin() const { return low; }
  int64_t end() const { return high; }
};

template <class Shape> struct Ranked : Traits<Cuda> {
  using index_type = int;
  static constexpr int rank = Shape::rank;
  static constexpr Iterate inner_direction = Shape::inner;
  int64_t m_lower[rank], m_upper[rank];
};
template <class... Given> struct MDRangePolicy : Ranked<Given...> {};
struct TeamPolicy {
  int teams;
};

namespace Tools {
inline bool profileLibraryLoaded() { return true; }
inline void beginParallelFor(const std::string &label, uint32_t, uint64_t *number) { *number = printf("began %s\n", label.c_str()); }
inline void endParallelFor(uint64_t number) { printf("ended %d\n", int(number)); }
} // namespace Tools
namespace Profiling {
namespace Experimental {
inline uint32_t device_id(const Cuda &) { return 0; }
} // namespace Experimental
} // namespace Profiling

namespace Impl {
template <class Body, class Tag> struct ParallelConstructName {
  const std::string &label;
  explicit ParallelConstructName(const std::string &label) : label(label) {}
  const std::string &get() const { return label; }
};
template <class Body, class> struct FunctorPolicyExecutionSpace {
  using execution_space = Cuda;
};

template <class Tag, class Body> __global__ void rangeKernel(int64_t low, int64_t high, const Body body) {
  for (int64_t i = high - 1 - threadIdx.y; i >= low; i -= blockDim.y)
    if constexpr (std::is_void<Tag>::value)
      body(i);
    else
      body(Tag(), i);
}
template <class Policy, class Body> __global__ void boxKernel(Policy box, const Body body) {
  const int i = box.m_lower[0] + blockIdx.x, j = box.m_lower[1] + threadIdx.x;
  if constexpr (Policy::rank == 2)
    body(i, j);
  else
    body(i, j, int(box.m_lower[2] + blockIdx.y));
}
template <class Body> __global__ void teamKernel(const Body body) { body(int(blockIdx.x), int(threadIdx.x)); }
template <class Body> __global__ void sumKernel(int count, const Body body, double *sum) {
  for (int i = 0; i < count; ++i)
    body(i, *sum);
}

template <class... Given, class Body> void run(const RangePolicy<Given...> &range, const Body &body) {
  rangeKernel<typename Traits<Given...>::work_tag><<<1, dim3(1, 48), 0, range.space().stream>>>(range.low, range.high, body);
}
template <class... Given, class Body> void run(const MDRangePolicy<Given...> &box, const Body &body) {
  auto extent = [&](int axis) { return axis < box.rank ? unsigned(box.m_upper[axis] - box.m_lower[axis]) : 1; };
  boxKernel<<<dim3(extent(0), extent(2)), extent(1)>>>(box, body);
}
template <class Body> void run(const TeamPolicy &policy, const Body &body) { teamKernel<<<policy.teams, 32>>>(body); }
template <class Body> void run(size_t count, const Body &body) { run(RangePolicy<Cuda>(0, count), body); }
} // namespace Impl

template <class Work, class Body> void parallel_for(const std::string &label, const Work &work, const Body &body) {
  uint64_t number = 0;
  Tools::beginParallelFor(label, 0, &number);
  Impl::run(work, body);
  Tools::endParallelFor(number);
}
template <class Work, class Body> void parallel_for(const Work &work, const Body &body) { parallel_for("", work, body); }
template <class Body> void parallel_reduce(int count, const Body &body, double *sum) { Impl::sumKernel<<<1, 1>>>(count, body, sum); }
} // namespace Kokkos

namespace RAJA {
enum class named_dim { x };
enum named_usage { unspecified };
namespace iteration_mapping {
struct Direct;
}
namespace resources {
struct Cuda {
  cudaStream_t stream = nullptr;
  static Cuda get_default() { return {}; }
  cudaStream_t get_stream() const { return stream; }
};
template <class Resource> struct EventProxy {
  Resource resource;
};
} // namespace resources
namespace cuda {
template <named_dim, int, int> struct IndexGlobal;
inline void launch(resources::Cuda resource, bool isAsync) {
  printf("RAJA %s\n", isAsync ? "returns" : "waits");
  if (!isAsync)
    cudaStreamSynchronize(resource.stream);
}
} // namespace cuda
namespace policy {
namespace cuda {
template <class Mapping, class Getter, class Concretizer, size_t Blocks, bool IsAsync> struct cuda_exec_explicit {
  static constexpr bool kIsAsync = IsAsync;
};
} // namespace cuda
} // namespace policy
namespace util {
struct PluginRegistry {
  static int begin() { return 0; }
  static int end() { return 0; }
};
} // namespace util
template <int Threads, bool IsAsync = false>
using cuda_exec = policy::cuda::cuda_exec_explicit<iteration_mapping::Direct, cuda::IndexGlobal<named_dim::x, Threads, unspecified>, void, 1, IsAsync>;

template <class Index, class Distance = long> struct TypedRangeSegment {
  Index ends[2];
  const Index *begin() const { return ends; }
  const Index *end() const { return ends + 1; }
};
using RangeSegment = TypedRangeSegment<long>;

template <class Index, class Body> __global__ void forallKernel(Index low, const Body given) {
  Body body = given;
  body(Index(low + blockIdx.x));
}
template <class Policy, class Index, class Body>
resources::EventProxy<resources::Cuda> forall(resources::Cuda resource, const TypedRangeSegment<Index> &segment, Body body) {
  forallKernel<<<segment.ends[1] - segment.ends[0], 1, 0, resource.stream>>>(segment.ends[0], body);
  cuda::launch(resource, Policy::kIsAsync);
  return {resource};
}
template <class Policy, class Index, class Body> auto forall(const TypedRangeSegment<Index> &segment, Body body) {
  return forall<Policy>(resources::Cuda(), segment, body);
}
} // namespace RAJA

namespace amrex {
struct Dim3 {
  int x, y, z;
};
struct Box {
  Dim3 low, last;
};
inline Dim3 lbound(const Box &box) { return box.low; }
inline Dim3 ubound(const Box &box) { return box.last; }
namespace Gpu {
inline cudaStream_t gpuStream() { return nullptr; }
} // namespace Gpu

template <class Work> __global__ void launch_global(Work work) { work(); }
template <int Threads = AMREX_GPU_MAX_THREADS, class Body> void ParallelFor(int count, const Body &body) {
  if (count > 0)
    launch_global<<<(count + Threads - 1) / Threads, Threads>>>([=] __device__() {
      int i = blockIdx.x * Threads + threadIdx.x;
      if (i < count)
        body(i);
    });
}
template <class Body> void ParallelFor(const Box &box, const Body &body) {
  launch_global<<<dim3(box.last.y - box.low.y + 1, box.last.z - box.low.z + 1), box.last.x - box.low.x + 1>>>(
      [=] __device__() { body(int(box.low.x + threadIdx.x), int(box.low.y + blockIdx.x), int(box.low.z + blockIdx.y)); });
}
template <class Body> void ParallelFor(const Box &box, int components, const Body &body) {
  ParallelFor(box, [=] __device__(int i, int j, int k) {
    for (int n = 0; n < components; ++n)
      body(i, j, k, n);
  });
}
} // namespace amrex
