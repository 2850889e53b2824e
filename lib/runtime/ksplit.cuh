// The runtime of the code that ksplit generates. It is header-only C++14, and
// needs nothing but the CUDA runtime.
//
// Its folder, its namespace and its macros carry its version, so that code from
// another ksplit can stand beside it, even in one file.
#ifndef KSPLIT2_RUNTIME_KSPLIT_CUH
#define KSPLIT2_RUNTIME_KSPLIT_CUH

#include <type_traits>

namespace ksplit2 {
// Host-only files see a wrapper's declaration next to its kernel's.
struct Launch;
} // namespace ksplit2

#ifdef __CUDACC__
// Constructors here name their parameters after their members.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include "arguments.cuh"
#include "block_memory.cuh"
#include "callables.cuh"
#include "frame.cuh"
#include "indirect.cuh"
#include "mappings/blocks.cuh"
#include "mappings/grid.cuh"
#include "mappings/queued.cuh"
#include "mappings/sorted.cuh"
#include "mappings/strided.cuh"
#include "mappings/team.cuh"
#include "objects.cuh"
#include "rounds.cuh"
#include "run.cuh"
#pragma GCC diagnostic pop
#else
// Host-only files may see the lambdas and the calls of a header.
#define KSPLIT2_LAMBDA(...)
#define KSPLIT2_CAPTURES(...)
#define KSPLIT2_CALL(qualifier, ...) qualifier __VA_ARGS__
#define KSPLIT2_DESCRIBES(name)
#endif

#endif
