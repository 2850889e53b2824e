// Straight-line code: one time step of a made-up excitable cell. All of its state is loaded first, and stays
// live while each gate is advanced in turn.
#include "harness.cuh"

constexpr int kGates = 16;

// Relaxes a gate toward its steady state at this voltage.
__device__ inline double advanceGate(double open, double voltage, double half, double time, double slope) {
  double steady = 1 / (1 + exp((half - voltage) / slope));
  double rate = (exp(voltage * slope) + exp(-half * voltage)) / (0.1 + time);
  return steady + (open - steady) * exp(-0.01 * rate);
}

__global__ void cellStep(const double *state, const double *constants, double *next, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const double voltage = state[i];
  const double naOpen = state[1 * n + i], naOpenHalf = constants[0 * n + i], naOpenTime = constants[1 * n + i];
  const double naFast = state[2 * n + i], naFastHalf = constants[2 * n + i], naFastTime = constants[3 * n + i];
  const double naSlow = state[3 * n + i], naSlowHalf = constants[4 * n + i], naSlowTime = constants[5 * n + i];
  const double naLate = state[4 * n + i], naLateHalf = constants[6 * n + i], naLateTime = constants[7 * n + i];
  const double caOpen = state[5 * n + i], caOpenHalf = constants[8 * n + i], caOpenTime = constants[9 * n + i];
  const double caClose = state[6 * n + i], caCloseHalf = constants[10 * n + i], caCloseTime = constants[11 * n + i];
  const double caRecover = state[7 * n + i], caRecoverHalf = constants[12 * n + i], caRecoverTime = constants[13 * n + i];
  const double toOpen = state[8 * n + i], toOpenHalf = constants[14 * n + i], toOpenTime = constants[15 * n + i];
  const double toClose = state[9 * n + i], toCloseHalf = constants[16 * n + i], toCloseTime = constants[17 * n + i];
  const double krOpen = state[10 * n + i], krOpenHalf = constants[18 * n + i], krOpenTime = constants[19 * n + i];
  const double krClose = state[11 * n + i], krCloseHalf = constants[20 * n + i], krCloseTime = constants[21 * n + i];
  const double ksOpen = state[12 * n + i], ksOpenHalf = constants[22 * n + i], ksOpenTime = constants[23 * n + i];
  const double ksSlow = state[13 * n + i], ksSlowHalf = constants[24 * n + i], ksSlowTime = constants[25 * n + i];
  const double hcnOpen = state[14 * n + i], hcnOpenHalf = constants[26 * n + i], hcnOpenTime = constants[27 * n + i];
  const double release = state[15 * n + i], releaseHalf = constants[28 * n + i], releaseTime = constants[29 * n + i];
  const double uptake = state[16 * n + i], uptakeHalf = constants[30 * n + i], uptakeTime = constants[31 * n + i];

  next[1 * n + i] = advanceGate(naOpen, voltage, naOpenHalf, naOpenTime, 0.30);
  next[2 * n + i] = advanceGate(naFast, voltage, naFastHalf, naFastTime, 0.35);
  next[3 * n + i] = advanceGate(naSlow, voltage, naSlowHalf, naSlowTime, 0.40);
  next[4 * n + i] = advanceGate(naLate, voltage, naLateHalf, naLateTime, 0.45);
  next[5 * n + i] = advanceGate(caOpen, voltage, caOpenHalf, caOpenTime, 0.50);
  next[6 * n + i] = advanceGate(caClose, voltage, caCloseHalf, caCloseTime, 0.55);
  next[7 * n + i] = advanceGate(caRecover, voltage, caRecoverHalf, caRecoverTime, 0.60);
  next[8 * n + i] = advanceGate(toOpen, voltage, toOpenHalf, toOpenTime, 0.65);
  next[9 * n + i] = advanceGate(toClose, voltage, toCloseHalf, toCloseTime, 0.70);
  next[10 * n + i] = advanceGate(krOpen, voltage, krOpenHalf, krOpenTime, 0.75);
  next[11 * n + i] = advanceGate(krClose, voltage, krCloseHalf, krCloseTime, 0.80);
  next[12 * n + i] = advanceGate(ksOpen, voltage, ksOpenHalf, ksOpenTime, 0.85);
  next[13 * n + i] = advanceGate(ksSlow, voltage, ksSlowHalf, ksSlowTime, 0.90);
  next[14 * n + i] = advanceGate(hcnOpen, voltage, hcnOpenHalf, hcnOpenTime, 0.95);
  next[15 * n + i] = advanceGate(release, voltage, releaseHalf, releaseTime, 1.00);
  next[16 * n + i] = advanceGate(uptake, voltage, uptakeHalf, uptakeTime, 1.05);
  const double sodium = naOpen * naOpen * naOpen * (naFast * naSlow + 0.01 * naLate) * (voltage - 0.9);
  const double calcium = caOpen * caClose * caRecover * log(2 + release - uptake) * (voltage - 0.8);
  const double potassium = (toOpen * toClose + krOpen * krClose + ksOpen * ksSlow) * (voltage + 0.1);
  next[i] = voltage - 0.01 * (sodium + calcium + potassium + hcnOpen * (voltage - 0.3));
}

int main(int argc, char **argv) {
  int n = problemSize(argc, argv);
  double *state = randomPlanes(n, kGates + 1);
  double *constants = randomPlanes(n, 2 * kGates);
  measure("cell_step", n * (kGates + 1),
          [&](double *out) { cellStep<<<(n + 255) / 256, 256>>>(state, constants, out, n); });
}
