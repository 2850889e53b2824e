// Stands in for CUDA's header, so that a .cu program runs on the CPU once
// differential/executor.py has rewritten its launches.
#ifndef KSPLIT_EXECUTOR_CUDA_RUNTIME_H
#define KSPLIT_EXECUTOR_CUDA_RUNTIME_H

#define __CUDACC__ 1
#define CUDART_VERSION 13000
// There is no machine code to check a seal against.
#define KSPLIT_TRUST_STAGES

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(n) __attribute__((aligned(n)))
// Blocks run one after another, so they can take turns with one copy.
#define __shared__ static

#include "api.h"
#include "graphs.h"
#include "grid.h"
#include "intrinsics.h"
#include "vectors.h"

#endif
