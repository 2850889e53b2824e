// Waits, most of which look like a loop that ends by itself.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ bool tryLock(int *lock) { return atomicCAS(lock, 0, 1) == 0; }

__global__ void lockBit(int *p, volatile int *v, int *out, int n) {
  int old = *p, seen;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  do {
    seen = old & ~1;
    old = atomicCAS(p, seen, seen | 1);
  } while (old != seen);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void permits(int *p, volatile int *v, int *out, int n) {
  int old = *p, seen;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  do {
    seen = old;
    old = atomicCAS(p, seen, seen > 0 ? seen - 1 : 0);
  } while (old != seen || seen == 0);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void seats(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (atomicAdd(p, 1) >= n)
    atomicSub(p, 1);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void ticketPutBack(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (atomicAdd(p, 1) < n)
    atomicSub(p, 1);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void ticketWhenReady(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int k = 0; k < n;)
    if (v[k])
      k = atomicAdd(p, 1);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void ticketLock(int *p, volatile int *v, int *out, int n) {
  int ticket = atomicAdd(p, 1);
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (v[1] != ticket)
    __nanosleep(20);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void anyFreeSlot(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int slot = 0; !tryLock(p + slot);)
    slot = (slot + 1) % n;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void stepBack(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int k = 0; k < n; ++k)
    if (!v[k])
      --k;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void stepByAnswer(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int k = 0; k < n; k += v[k])
    out[k] = 1;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void skipsItsCount(int *p, volatile int *v, int *out, int n) {
  int k = 0;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (k < n) {
    if (!v[k])
      continue;
    ++k;
  }
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void throughFlag(int *p, volatile int *v, int *out, int n) {
  bool done = false;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (!done)
    if (atomicExch(p, 1) == 0)
      done = true;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void throughShared(int *p, volatile int *v, int *out, int n) {
  __shared__ int seen;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  do {
    __syncthreads();
    if (threadIdx.x == 0)
      seen = atomicOr(p, 0);
    __syncthreads();
  } while (!seen);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void otherWarp(int *p, volatile int *v, int *out, int n) {
  __shared__ volatile int turn;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (turn != threadIdx.x / 32)
    __syncwarp();
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void byVote(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (__any_sync(~0u, v[threadIdx.x] == 0))
    ++n;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void leavesByGoto(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (;; ++n)
    if (*v)
      goto ready;
  ready:;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void timeOut(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int tries = 0; tries < 1 << 30; ++tries)
    if (*v)
      break;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void pastTheCache(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int k = 0; k < n;)
    k += __ldcg(p + k);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void streaming(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (__ldcs(p) == 0) {
  }
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void builtin(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (__nv_atomic_load_n(p, __NV_ATOMIC_ACQUIRE) == 0)
    ++n;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void expectsZero(int *p, volatile int *v, int *out, int n) {
  int free = 0;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (!__nv_atomic_compare_exchange_n(p, &free, 1, false, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELAXED))
    free = 0;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void compilerBarrier(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (int k = 0; k < n; k += p[k])
    asm volatile("" ::: "memory");
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void atBarriers(int *p, volatile int *v, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (*p == 0)
    __syncthreads();
  // ksplit: cut
  out[threadIdx.x] = n;
}

__device__ bool anyTaken(int *locks, int n) {
  for (int k = 0; k < n; ++k)
    if (atomicExch(locks + k, 1) != 0)
      return true;
  return false;
}

#define AGAIN_WHILE(test) while (test)

__global__ void loopInTest(int *p, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  AGAIN_WHILE(anyTaken(p, n)) {
  }
  // ksplit: cut
  out[threadIdx.x] = n;
}

__device__ int fetchAdd(int *p, int amount = 0) { return atomicAdd(p, amount); }

__global__ void addsZero(int *p, int *out, unsigned n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (fetchAdd(p) < int(blockIdx.x)) {
  }
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void addsOnce(int *p, int *out, unsigned n) {
  int amount = 1;
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (atomicAdd(p, amount) < n)
    amount = 0;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void addsAnArgument(int *p, int *out, unsigned n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (atomicAdd(p, n) < 100) {
  }
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void narrowCounter(int *p, int *out, unsigned n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (unsigned char k = 0; k < 256; ++k)
    if (atomicExch(p + (k & 1), 1) == 0)
      break;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void unsignedCounter(int *p, int *out, unsigned n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  for (unsigned k = n; k >= 0; --k)
    if (atomicExch(p + k % 4, 1) == 0)
      break;
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void ticketToAnotherCounter(int *p, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (p[1] == 0)
    if (atomicAdd(p, 1) < n)
      atomicAdd(p + 1, 1);
    else
      atomicSub(p, 1);
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void pollCountsUp(int *p, int *out, int n) {
  // CHECK: waits.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait {{.*}} [ksplit-spin-wait]
  while (*p < 2)
    if (atomicAdd(p, 0) == 1)
      atomicAdd(p, 1);
  // ksplit: cut
  out[threadIdx.x] = n;
}
