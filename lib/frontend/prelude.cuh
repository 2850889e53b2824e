// Included before every source file that Clang parses, so that Clang sees what
// nvcc declares. Nothing here is ever compiled to code.
#pragma clang system_header

// Texture and surface functions are known by their names, and Clang's bodies
// for them would take a third of a small file's parse.
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
template <class... Operands>
__attribute__((device)) void __nv_tex_surf_handler(Operands...);

// Clang gives the index variables types of its own that cannot be copied.
#define threadIdx __clang_threadIdx
#define blockIdx __clang_blockIdx
#define blockDim __clang_blockDim
#define gridDim __clang_gridDim
#include <__clang_cuda_runtime_wrapper.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim
extern const __device__ uint3 threadIdx;
extern const __device__ uint3 blockIdx;
extern const __device__ dim3 blockDim;
extern const __device__ dim3 gridDim;

#undef __managed__
#define __managed__ __attribute__((device))
#undef __maxnreg__
#define __maxnreg__(count)

#include <assert.h>
#include <new>
#include <stdio.h>
#include <time.h>

#include "absent/nvcc_builtins.cuh"
#include "runtime/loop.cuh"

#define __KSPLIT_MIN_MAX(Result, Left, Right)                                  \
  __host__ inline Result min(Left, Right);                                     \
  __host__ inline Result max(Left, Right);
#define __KSPLIT_MIN_MAX_PAIR(Wide, Narrow)                                    \
  __KSPLIT_MIN_MAX(Wide, Wide, Wide)                                           \
  __KSPLIT_MIN_MAX(Wide, Wide, Narrow)                                         \
  __KSPLIT_MIN_MAX(Wide, Narrow, Wide)                                         \
  __KSPLIT_MIN_MAX(Narrow, Narrow, Narrow)
__KSPLIT_MIN_MAX_PAIR(unsigned, int)
__KSPLIT_MIN_MAX_PAIR(unsigned long, long)
__KSPLIT_MIN_MAX_PAIR(unsigned long long, long long)
__KSPLIT_MIN_MAX_PAIR(double, float)

// From here on, files may see nvcc's macros.
#define __KSPLIT_PRELUDE
