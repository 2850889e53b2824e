// Cuts in loops of unknown length: rounds, then stages that finish the loop.
#include "include/data.cuh"

struct Particle {
  double energy;
  unsigned random;

  __device__ unsigned draw() {
    random = random * 1664525u + 1013904223u;
    return (random >> 8) % 100;
  }
};

__global__ void events(double *a, int *tally, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  // Each thread moves its own copy of the parameter.
  a += i;
  Particle particle{*a, unsigned(i)};
  int collisions = 0;
  for (;;) {
    unsigned event = particle.draw();
    if (event < 3)
      break;
    switch (event % 5) {
    case 0:
      particle.energy *= 0.5;
      continue;
    case 1:
      atomicAdd(tally + event, 1);
      // ksplit: cut
      if (particle.draw() < 4)
        return;
    case 2:
      // ksplit: cut
      particle.energy = sqrt(particle.energy + event);
      if (particle.energy > 9)
        break;
      // ksplit: cut
      *a += threadIdx.x + blockIdx.x * gridDim.x;
      if (event > 90)
        continue;
    default:
      ++collisions;
    }
    particle.energy += collisions;
  }
  *a += particle.energy;
}

__device__ int collatz(int x, int *steps) {
  while (x != 1) {
    ++*steps;
    if (x % 2 == 0) {
      x /= 2;
      continue;
    }
    // ksplit: cut
    if (x > 5000)
      return -x;
    x = 3 * x + 1;
  }
  return 0;
}

__global__ void inCallee(int *a, int n) {
  int i = blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x;
  int steps = 0;
  if (i < n)
    a[i] = collatz(a[i] + 1, &steps);
  // ksplit: cut
  if (i < n)
    a[i] += steps;
}

__global__ void doAndConditions(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int left = a[i] % 23;
  do {
    a[i] += left;
    // ksplit: cut
    if (left % 4 == 1)
      continue;
    a[i] ^= 5;
  } while (left-- > 0);
  while (int digit = a[i] % 7) {
    a[i] /= 2;
    // ksplit: cut
    left += digit;
  }
  a[i] += left;
}

__global__ void nestedOpen(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const int bounces = a[i] % 11;
  int sum = 0;
  for (int bounce = 0; bounce < bounces; ++bounce) {
    for (int k = a[i] % 5; k > 0; --k) {
      a[i] += k;
      // ksplit: cut
      if (a[i] % 13 == 0)
        break;
      sum += bounce;
    }
    if (sum % 3 == 1)
      // ksplit: cut
      a[i] += sum;
  }
  a[i] += sum;
}

__global__ void onlyOnTheWayOut(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int tries = 0; i < n && tries < 9; ++tries) {
    int old = a[i];
    a[i] = old * 3 + 1;
    if (old % 5 == 0) {
      // ksplit: cut
      a[i] += old * tries;
      break;
    }
  }
  if (i < n)
    a[i] *= 2;
}

// All threads come back for the barrier or the shuffle, so a queue would only cost.
__global__ void untilAllAgree(int *a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = a[i];
  for (;;) {
    if (x % 2) {
      a[i] += x;
      // ksplit: cut
      x -= 1;
    }
    if (__syncthreads_and(x == 0))
      break;
    x /= 2;
  }
  a[i] += __shfl_xor_sync(~0u, a[i], 1);
}

__global__ void thenShuffle(int *a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = a[i], steps = 0;
  while (x > 0) {
    a[i] += x;
    // ksplit: cut
    x -= 50 + steps++;
  }
  a[i] += __shfl_xor_sync(~0u, steps, 1);
}

// The first stage must not fold a sine that the whole kernel computes.
__global__ void startsFromConstants(float *a, int *lengths, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float angle = 0.3f, offset = 1.7f;
  for (int k = 1; k < lengths[i] % 9; ++k) {
    a[i] += __sinf(angle) + __expf(0.37f * k);
    // ksplit: cut
    angle += a[i];
  }
  if (lengths[i] % 2) {
    // ksplit: cut
    offset = a[i];
  }
  a[i] += __cosf(angle) * __logf(offset * offset);
}

// No local of a stage can stand in for these two indices.
struct Position {
  unsigned block = blockIdx.x;
};
__device__ int laneOf(int thread = threadIdx.x) { return thread % 32; }

__global__ void indicesInDefaults(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n && a[i] % 4) {
    a[i] += 1;
    // ksplit: cut
    a[i] += 4 * laneOf() + 400 * Position{}.block;
  }
}

int main() {
  indicesInDefaults<<<kGrid, kBlock>>>(integers(), kCount);
  events<<<kGrid, kBlock>>>(reals(), integers(), kCount);
  inCallee<<<9, dim3(5, 8)>>>(integers(), kCount);
  doAndConditions<<<kGrid, kBlock>>>(integers(), kCount);
  nestedOpen<<<kGrid, kBlock>>>(integers(), kCount);
  onlyOnTheWayOut<<<kGrid, kBlock>>>(integers(), kCount);
  untilAllAgree<<<4, kBlock>>>(integers());
  thenShuffle<<<4, kBlock>>>(integers());
  startsFromConstants<<<kGrid, kBlock>>>(reals<float>(), integers(), kCount);
  return finish();
}
