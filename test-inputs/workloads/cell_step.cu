// Straight-line code: one time step of a made-up excitable cell. All of its state is loaded first, and stays
// live while each gate is advanced in turn.
#include "harness.cuh"

constexpr int kGates = 16;
constexpr int kConstants = 5;

struct Gate {
  double open, half, slope, rise, fall, time;
};

__device__ inline Gate loadGate(const double *state, const double *constants, int gate, size_t i, size_t n) {
  const double *own = constants + gate * kConstants * n + i;
  return {state[(gate + 1) * n + i], own[0], own[n], own[2 * n], own[3 * n], own[4 * n]};
}

// Relaxes a gate toward its steady state at this voltage.
__device__ inline double advance(const Gate &gate, double voltage) {
  double steady = 1 / (1 + exp((gate.half - voltage) / (0.3 + gate.slope)));
  double opening = exp(gate.rise * voltage) / (1 + exp(voltage - gate.half));
  double closing = exp(-gate.fall * voltage) / (1 + exp(gate.half - voltage));
  return steady + (gate.open - steady) * exp(-0.01 * (opening + closing) / (0.1 + gate.time));
}

__global__ void cellStep(const double *state, const double *constants, double *next, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const double voltage = state[i];
  const Gate naOpen = loadGate(state, constants, 0, i, n);
  const Gate naFast = loadGate(state, constants, 1, i, n);
  const Gate naSlow = loadGate(state, constants, 2, i, n);
  const Gate naLate = loadGate(state, constants, 3, i, n);
  const Gate caOpen = loadGate(state, constants, 4, i, n);
  const Gate caClose = loadGate(state, constants, 5, i, n);
  const Gate caRecover = loadGate(state, constants, 6, i, n);
  const Gate toOpen = loadGate(state, constants, 7, i, n);
  const Gate toClose = loadGate(state, constants, 8, i, n);
  const Gate krOpen = loadGate(state, constants, 9, i, n);
  const Gate krClose = loadGate(state, constants, 10, i, n);
  const Gate ksOpen = loadGate(state, constants, 11, i, n);
  const Gate ksSlow = loadGate(state, constants, 12, i, n);
  const Gate hcnOpen = loadGate(state, constants, 13, i, n);
  const Gate release = loadGate(state, constants, 14, i, n);
  const Gate uptake = loadGate(state, constants, 15, i, n);

  next[1 * n + i] = advance(naOpen, voltage);
  next[2 * n + i] = advance(naFast, voltage);
  next[3 * n + i] = advance(naSlow, voltage);
  next[4 * n + i] = advance(naLate, voltage);
  next[5 * n + i] = advance(caOpen, voltage);
  next[6 * n + i] = advance(caClose, voltage);
  next[7 * n + i] = advance(caRecover, voltage);
  next[8 * n + i] = advance(toOpen, voltage);
  next[9 * n + i] = advance(toClose, voltage);
  next[10 * n + i] = advance(krOpen, voltage);
  next[11 * n + i] = advance(krClose, voltage);
  next[12 * n + i] = advance(ksOpen, voltage);
  next[13 * n + i] = advance(ksSlow, voltage);
  next[14 * n + i] = advance(hcnOpen, voltage);
  next[15 * n + i] = advance(release, voltage);
  next[16 * n + i] = advance(uptake, voltage);
  const double sodium = naOpen.open * (naFast.open * naSlow.open + 0.01 * naLate.open) * (voltage - 0.9);
  const double calcium = caOpen.open * caClose.open * caRecover.open * log(2 + release.open - uptake.open);
  const double potassium = toOpen.open * toClose.open + krOpen.open * krClose.open + ksOpen.open * ksSlow.open;
  next[i] = voltage - 0.01 * (sodium + calcium + (potassium + hcnOpen.open) * (voltage + 0.1));
}

int main(int argc, char **argv) {
  int n = problemSize(argc, argv);
  double *state = randomPlanes(n, kGates + 1);
  double *constants = randomPlanes(n, kConstants * kGates);
  measure("cell_step", n * (kGates + 1),
          [&](double *out) { cellStep<<<(n + 255) / 256, 256>>>(state, constants, out, n); });
}
