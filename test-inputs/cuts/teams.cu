// Loops that a team of lanes shares, with and without dependences.
#include "include/data.cuh"

constexpr int kSites = 45;

__device__ double wave(double x) { return sin(x) / (1 + x * x); }

// A sum in order, with iterations that are skipped and a ragged last round.
__global__ void sums(const double *in, const double *site, int sites, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double force = 0, level = 1;
  // ksplit: team
  for (int j = i % 3; j < sites; ++j) {
    double gap = in[i] - site[j];
    if (fabs(gap) > 0.6)
      continue;
    force += site[j] * wave(gap);
    level = level * 0.5 + exp(gap);
  }
  out[i] = force + level;
}

// Several terms an iteration, in variables that are declared outside, and atomics on another member.
struct Atom {
  double position[3];
  int hits[3];
};

__global__ void pairs(Atom *atoms, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double gap[3], total[3] = {0, 0, 0}, square, push;
  int j, k;
  // ksplit: team 16
  for (j = i + 1; j < min(n, i + 40); j++) {
    square = 0;
    for (k = 0; k < 3; k++) {
      gap[k] = atoms[i].position[k] - atoms[j].position[k];
      square += gap[k] * gap[k];
    }
    if (square < 0.5)
      for (k = 0; k < 3; k++) {
        push = gap[k] / sqrt(square + 0.1);
        atomicAdd(&atoms[j].hits[k], int(push * 100));
        total[k] += push;
      }
  }
  out[i] = total[0] + 2 * total[1] + 3 * total[2] + j;
}

template <int N> __device__ void multiply(const float *left, const float *right, float *product) {
  // ksplit: team
  for (int row = 0; row < N; ++row)
    for (int column = 0; column < N; ++column) {
      float sum = 0;
      for (int k = 0; k < N; ++k)
        sum += left[row + k * N] * right[k + column * N];
      product[row + column * N] = sum;
    }
}

// Local arrays by the counter, in a callee within a sequential loop. Teams of three leave lanes spare.
__global__ void powers(const float *in, int steps, float *out, int n) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * 48 + threadIdx.y * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float base[9], power[9], next[9];
  for (int k = 0; k < 9; ++k)
    power[k] = base[k] = in[(i + k) % n];
  for (int step = 0; step < steps; ++step) {
    multiply<3>(base, power, next);
    for (int k = 0; k < 9; ++k)
      power[k] = next[k] * 0.5f;
    out[i] += power[step % 9];
  }
}

// Stores that lanes make side by side, and that all read later. One lane draws the ticket.
__global__ void rows(const double *in, double *table, int stride, int *tickets, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const int ticket = atomicAdd(&tickets[i], 3);
  // ksplit: team 4
  for (int j = 9; j >= 0; --j)
    table[j * stride + i] += wave(in[i] + j + ticket);
  out[i] = table[3 * stride + i] - table[8 * stride + i];
}

// Each iteration reads what the one before it stored, so only the term is shared.
__global__ void scans(const double *in, double *table, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double *own = table + 10 * i;
  // ksplit: team 8
  for (unsigned j = 1; j < 10; ++j)
    own[j] = own[j - 1] / 2 + wave(in[i] + j);
}

// The least value and its place.
__global__ void nearest(const double *in, const double *site, int sites, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double best = 9;
  int at = -1;
  // ksplit: team 7
  for (int j = 0; j < sites; j += 2) {
    const double distance = fabs(wave(in[i] - site[j]));
    if (distance < best) {
      best = distance;
      at = j;
    }
  }
  out[i] = at;
}

// The counters of inner loops are read after a break, and after a loop that may not run.
__global__ void counters(const double *in, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double sum = 0;
  // ksplit: team 4
  for (int j = 0; j < 11; ++j) {
    int k, m = 7;
    for (k = 0; k < 3; ++k) {
      if (in[(i + j + k) % n] > 0.6)
        break;
      sum += wave(in[j + k]);
    }
    if (in[(i + j) % n] > 0.5)
      for (m = 0; m < 2; ++m)
        sum += wave(in[j + m]);
    sum = sum * wave(in[j]) + k + 3 * m;
  }
  out[i] = sum;
}

// A table that the block fills first, in a stage of its own.
__global__ void lookups(const double *site, int *kinds, double *out, int n) {
  __shared__ double table[kSites];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int kind = i < n ? atomicAdd(&kinds[i], 1) : 0;
  if (threadIdx.x == 0)
    for (int k = 0; k < kSites; ++k)
      table[k] = site[k];
  __syncthreads();
  if (i >= n)
    return;
  double sum = 0;
  // ksplit: team 6
  for (int j = 0; j < 20; ++j)
    sum += wave(table[(kind + 7 * j) % kSites]);
  out[i] = sum;
}

// Sums in inner loops of unknown length, whose terms each lane lists. With a long reach, some lists overflow.
__global__ void shells(Atom *atoms, int reach, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double total[2] = {0, 0};
  // ksplit: team 8
  for (int j = 0; j < 11; ++j) {
    if ((i + j) % 5 == 0)
      continue;
    for (int axis = 0; axis < 2; ++axis)
      for (int x = 0; x <= reach * (j % 3) / 2; ++x)
        for (int y = -x; y <= x; ++y) {
          if (y == 1)
            continue;
          const double push = atoms[j].position[axis] / (1 + x + y * y + i);
          total[axis] += push;
          atomicAdd(&atoms[j].hits[axis], int(push * 100));
        }
  }
  out[i] = total[0] + 2 * total[1];
}

// Each element of `gate` and `memory` stays in its lane, and `state` goes to all.
__global__ void gates(const float *in, int steps, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float gate[5], memory[5] = {1, 2, 3, 4, 5}, state[5] = {};
  for (int step = 0; step < steps; ++step) {
    // ksplit: team 5
    for (int j = 0; j < 5; ++j)
      gate[j] = in[(i + j) % n] + state[0] / 2 + state[4] / 4;
    // ksplit: team 5
    for (int j = 0; j < 5; ++j) {
      memory[j] = memory[j] / 2 + gate[j];
      state[j] = memory[j] / 8;
    }
  }
  out[i] = state[1] + state[3];
}

// Rows that may overlap are stored in order, each by all lanes. Their offsets are worked out ahead.
__global__ void scatters(const int *kinds, const double *in, double *table, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  // ksplit: team 4
  for (int row = 0; row < 6; ++row) {
    int offset = 0;
    for (int k = 0; k < 6; ++k)
      if (kinds[(i + k) % n] < kinds[(i + row) % n])
        ++offset;
    // ksplit: team 4
    for (int j = 0; j < 5; ++j)
      table[10 * i + offset + j] += in[row + j];
  }
}

int main() {
  double *in = reals(), *site = reals(kSites);
  for (int sites : {kSites, 1, 0}) {
    sums<<<kGrid, kBlock>>>(in, site, sites, reals(), kCount);
    nearest<<<kGrid, kBlock>>>(in, site, sites, integers(), kCount);
  }
  Atom *atoms = filled<Atom>(kCount, [](unsigned bits) {
    return Atom{{bits % 7 / 7.0, bits % 11 / 11.0, bits % 13 / 13.0}, {1, 2, 3}};
  });
  pairs<<<kGrid, kBlock>>>(atoms, reals(), kCount);
  powers<<<dim3(4, 2), dim3(12, 4)>>>(reals<float>(), 11, reals<float>(), kCount);
  // With a stride of zero, the iterations meet.
  for (int stride : {kCount, 0})
    rows<<<kGrid, kBlock>>>(in, reals(10 * kCount), stride, integers(), reals(), kCount);
  scans<<<kGrid, kBlock>>>(in, reals(10 * kCount), kCount);
  counters<<<kGrid, kBlock>>>(in, reals(), kCount);
  lookups<<<kGrid, kBlock>>>(site, integers(), reals(), kCount);
  for (int reach : {2, 12})
    shells<<<kGrid, kBlock>>>(atoms, reach, reals(), kCount);
  gates<<<kGrid, kBlock>>>(reals<float>(), 7, reals<float>(), kCount);
  scatters<<<kGrid, kBlock>>>(integers(), in, reals(10 * kCount), kCount);
  return finish();
}
