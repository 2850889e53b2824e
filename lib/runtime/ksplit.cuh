// The runtime of the code that ksplit generates. It is header-only C++14, and
// needs nothing but the CUDA runtime.
#ifndef KSPLIT_RUNTIME_KSPLIT_CUH
#define KSPLIT_RUNTIME_KSPLIT_CUH

#include <type_traits>

namespace ksplit {
// Host-only files see a wrapper's declaration next to its kernel's.
struct Launch;
} // namespace ksplit

#ifdef __CUDACC__
// Constructors here name their parameters after their members.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include "blocks.cuh"
#include "chain.cuh"
#include "frame.cuh"
#include "indirect.cuh"
#include "objects.cuh"
#include "queues.cuh"
#include "ranges.cuh"
#include "rounds.cuh"
#pragma GCC diagnostic pop
#endif

#endif
