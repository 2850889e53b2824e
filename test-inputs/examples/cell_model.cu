// One Rush-Larsen time step of an excitable cell, for many cells: a voltage,
// fourteen gates and five concentrations. The equations have the usual shapes
// but are made up, and describe no real cell.
//
//   cell_model [CELLS] [overlap]
//
// With `overlap` there is one more step, in which the first parameter row is
// the last state row.
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int kStates = 20;
constexpr int kParameters = 50;

__global__ void advanceCells(double *states, const double *parameters, double dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const double voltage = states[n * 0 + i];
    const double naOpen = states[n * 1 + i];
    const double naFast = states[n * 2 + i];
    const double naSlow = states[n * 3 + i];
    const double naLate = states[n * 4 + i];
    const double caOpen = states[n * 5 + i];
    const double caClose = states[n * 6 + i];
    const double caRecover = states[n * 7 + i];
    const double toOpen = states[n * 8 + i];
    const double toClose = states[n * 9 + i];
    const double krOpen = states[n * 10 + i];
    const double krClose = states[n * 11 + i];
    const double ksOpen = states[n * 12 + i];
    const double hcnOpen = states[n * 13 + i];
    const double releaseOpen = states[n * 14 + i];
    const double sodium = states[n * 15 + i];
    const double potassium = states[n * 16 + i];
    const double calcium = states[n * 17 + i];
    const double cleftCalcium = states[n * 18 + i];
    const double storeCalcium = states[n * 19 + i];

    const double storeReference = parameters[n * 0 + i];
    const double thermal = parameters[n * 1 + i];
    const double sodiumOut = parameters[n * 2 + i];
    const double potassiumOut = parameters[n * 3 + i];
    const double calciumOut = parameters[n * 4 + i];
    const double gNa = parameters[n * 5 + i];
    const double gNaLate = parameters[n * 6 + i];
    const double gCa = parameters[n * 7 + i];
    const double gTo = parameters[n * 8 + i];
    const double gKr = parameters[n * 9 + i];
    const double gKs = parameters[n * 10 + i];
    const double gK1 = parameters[n * 11 + i];
    const double gHcn = parameters[n * 12 + i];
    const double pumpRate = parameters[n * 13 + i];
    const double exchangeRate = parameters[n * 14 + i];
    const double uptakeRate = parameters[n * 15 + i];
    const double releaseRate = parameters[n * 16 + i];
    const double leakRate = parameters[n * 17 + i];
    const double bufferTotal = parameters[n * 18 + i];
    const double bufferAffinity = parameters[n * 19 + i];
    const double chargeToMolar = parameters[n * 20 + i];
    const double stimulus = parameters[n * 21 + i];
    const double diffusion = parameters[n * 22 + i];
    const double warming = parameters[n * 23 + i];
    const double naOpenHalf = parameters[n * 24 + i];
    const double naOpenTime = parameters[n * 25 + i];
    const double naFastHalf = parameters[n * 26 + i];
    const double naFastTime = parameters[n * 27 + i];
    const double naSlowHalf = parameters[n * 28 + i];
    const double naSlowTime = parameters[n * 29 + i];
    const double naLateHalf = parameters[n * 30 + i];
    const double naLateTime = parameters[n * 31 + i];
    const double caOpenHalf = parameters[n * 32 + i];
    const double caOpenTime = parameters[n * 33 + i];
    const double caCloseHalf = parameters[n * 34 + i];
    const double caCloseTime = parameters[n * 35 + i];
    const double caRecoverHalf = parameters[n * 36 + i];
    const double caRecoverTime = parameters[n * 37 + i];
    const double toOpenHalf = parameters[n * 38 + i];
    const double toOpenTime = parameters[n * 39 + i];
    const double toCloseHalf = parameters[n * 40 + i];
    const double toCloseTime = parameters[n * 41 + i];
    const double krOpenHalf = parameters[n * 42 + i];
    const double krOpenTime = parameters[n * 43 + i];
    const double krCloseHalf = parameters[n * 44 + i];
    const double krCloseTime = parameters[n * 45 + i];
    const double ksOpenHalf = parameters[n * 46 + i];
    const double ksOpenTime = parameters[n * 47 + i];
    const double hcnOpenHalf = parameters[n * 48 + i];
    const double hcnOpenTime = parameters[n * 49 + i];

    // Reversal potentials
    const double eNa = thermal * log(sodiumOut / sodium);
    const double eK = thermal * log(potassiumOut / potassium);
    const double eKs =
        thermal * log((potassiumOut + 0.02 * sodiumOut) / (potassium + 0.02 * sodium));
    const double eCa = 0.5 * thermal * log(calciumOut / calcium);
    const double reduced = voltage / thermal;

    // Gate naOpen
    const double naOpenDrive = voltage - naOpenHalf;
    const double naOpenTarget = 1 / (1 + exp(-naOpenDrive / 8.0));
    const double naOpenRise = 0.6 / (1 + exp((8 - naOpenDrive) / 9));
    const double naOpenFall = 0.40 * exp(-naOpenDrive / 35);
    const double naOpenWindow = exp(-naOpenDrive * naOpenDrive / 900);

    // Gate naFast
    const double naFastDrive = voltage - naFastHalf;
    const double naFastTarget = 1 / (1 + exp(naFastDrive / 7.0));
    const double naFastRise = 0.35 * log(1 + exp((naFastDrive + 4) / 21));
    const double naFastFall = 1.2 / (1 + exp((naFastDrive - 5) / 12));
    const double naFastWindow = exp(-naFastDrive * naFastDrive / 1050);

    // Gate naSlow
    const double naSlowDrive = voltage - naSlowHalf;
    const double naSlowTarget = 1 / (1 + exp(naSlowDrive / 8.0));
    const double naSlowRise = 1.1 / sqrt(1 + exp((14 - naSlowDrive) / 8));
    const double naSlowFall = 0.50 * exp(-naSlowDrive / 39);
    const double naSlowWindow = exp(-naSlowDrive * naSlowDrive / 1200);

    // Gate naLate
    const double naLateDrive = voltage - naLateHalf;
    const double naLateTarget = 1 / (1 + exp(naLateDrive / 7.5));
    const double naLateRise = 0.9 / (1 + exp((11 - naLateDrive) / 12));
    const double naLateFall = 1.4 / (1 + exp((naLateDrive - 7) / 14));
    const double naLateWindow = exp(-naLateDrive * naLateDrive / 1350);

    // Gate caOpen
    const double caOpenDrive = voltage - caOpenHalf;
    const double caOpenTarget = 1 / (1 + exp(-caOpenDrive / 7.0));
    const double caOpenRise = 0.50 * log(1 + exp((caOpenDrive + 7) / 24));
    const double caOpenFall = 0.60 * exp(-caOpenDrive / 43);
    const double caOpenWindow = exp(-caOpenDrive * caOpenDrive / 1500);

    // Gate caClose
    const double caCloseDrive = voltage - caCloseHalf;
    const double caCloseTarget = 1 / (1 + exp(caCloseDrive / 7.0));
    const double caCloseRise = 1.4 / sqrt(1 + exp((17 - caCloseDrive) / 11));
    const double caCloseFall = 1.6 / (1 + exp((caCloseDrive - 9) / 16));
    const double caCloseWindow = exp(-caCloseDrive * caCloseDrive / 1650);

    // Gate caRecover
    const double caRecoverDrive = voltage - caRecoverHalf;
    const double caRecoverTarget = 1 / (1 + exp(caRecoverDrive / 6.0));
    const double caRecoverRise = 1.2 / (1 + exp((14 - caRecoverDrive) / 15));
    const double caRecoverFall = 0.70 * exp(-caRecoverDrive / 47);
    const double caRecoverWindow = exp(-caRecoverDrive * caRecoverDrive / 1800);

    // Gate toOpen
    const double toOpenDrive = voltage - toOpenHalf;
    const double toOpenTarget = 1 / (1 + exp(-toOpenDrive / 9.0));
    const double toOpenRise = 0.65 * log(1 + exp((toOpenDrive + 10) / 27));
    const double toOpenFall = 1.8 / (1 + exp((toOpenDrive - 11) / 18));
    const double toOpenWindow = exp(-toOpenDrive * toOpenDrive / 1950);

    // Gate toClose
    const double toCloseDrive = voltage - toCloseHalf;
    const double toCloseTarget = 1 / (1 + exp(toCloseDrive / 5.0));
    const double toCloseRise = 1.7 / sqrt(1 + exp((20 - toCloseDrive) / 14));
    const double toCloseFall = 0.80 * exp(-toCloseDrive / 51);
    const double toCloseWindow = exp(-toCloseDrive * toCloseDrive / 2100);

    // Gate krOpen
    const double krOpenDrive = voltage - krOpenHalf;
    const double krOpenTarget = 1 / (1 + exp(-krOpenDrive / 7.0));
    const double krOpenRise = 1.5 / (1 + exp((17 - krOpenDrive) / 18));
    const double krOpenFall = 2.0 / (1 + exp((krOpenDrive - 13) / 20));
    const double krOpenWindow = exp(-krOpenDrive * krOpenDrive / 2250);

    // Gate krClose
    const double krCloseDrive = voltage - krCloseHalf;
    const double krCloseTarget = 1 / (1 + exp(krCloseDrive / 22.0));
    const double krCloseRise = 0.80 * log(1 + exp((krCloseDrive + 13) / 30));
    const double krCloseFall = 0.90 * exp(-krCloseDrive / 55);
    const double krCloseWindow = exp(-krCloseDrive * krCloseDrive / 2400);

    // Gate ksOpen
    const double ksOpenDrive = voltage - ksOpenHalf;
    const double ksOpenTarget = 1 / (1 + exp(-ksOpenDrive / 13.0));
    const double ksOpenRise = 2.0 / sqrt(1 + exp((23 - ksOpenDrive) / 17));
    const double ksOpenFall = 2.2 / (1 + exp((ksOpenDrive - 15) / 22));
    const double ksOpenWindow = exp(-ksOpenDrive * ksOpenDrive / 2550);

    // Gate hcnOpen
    const double hcnOpenDrive = voltage - hcnOpenHalf;
    const double hcnOpenTarget = 1 / (1 + exp(hcnOpenDrive / 9.0));
    const double hcnOpenRise = 1.8 / (1 + exp((20 - hcnOpenDrive) / 21));
    const double hcnOpenFall = 1.00 * exp(-hcnOpenDrive / 59);
    const double hcnOpenWindow = exp(-hcnOpenDrive * hcnOpenDrive / 2700);

    // Currents
    const double iNa =
        (gNa * naOpen * naOpen * naFast * naSlow + gNaLate * naLate) * naOpen * (voltage - eNa);
    const double iCa =
        gCa * caOpen * caClose * caRecover * (voltage - eCa) / (1 + cleftCalcium / 0.03);
    const double iTo = gTo * toOpen * toClose * (voltage - eK);
    const double iKr = gKr * sqrt(potassiumOut / 5) * krOpen * krClose * (voltage - eK);
    const double iKs =
        gKs * ksOpen * ksOpen * (voltage - eKs) * (1 + 0.5 / (1 + pow(4e-5 / calcium, 1.3)));
    const double iK1 =
        gK1 * (voltage - eK) / (2 + exp((voltage - eK) / 9) + exp((eK - voltage) / 70));
    const double iHcn = gHcn * hcnOpen * (voltage - 0.35 * eNa - 0.65 * eK);
    const double iPump = pumpRate * potassiumOut / (potassiumOut + 1.2) /
                         (1 + pow(14 / sodium, 1.5)) /
                         (1 + 0.11 * exp(-0.12 * reduced) + 0.04 * exp(-reduced));
    const double inward = exp(0.4 * reduced) * sodium * sodium * sodium * calciumOut;
    const double outward = exp(-0.6 * reduced) * sodiumOut * sodiumOut * sodiumOut * calcium;
    const double iExchange = exchangeRate * (inward - 2 * outward) /
                             ((6e5 + sodiumOut * sodiumOut * sodiumOut) * (1.5 + calciumOut) *
                              (1 + 0.15 * exp(-0.6 * reduced)));

    // Release from the calcium store
    const double storeLoad = 1 / (1 + pow(storeReference / storeCalcium, 2.5));
    const double releaseTarget = storeLoad / (1 + exp((0.002 - cleftCalcium) / 0.0008));
    const double releaseTau = 2 + 30 / (1 + exp(4 * (storeCalcium - storeReference)));
    states[n * 14 + i] = releaseTarget + (releaseOpen - releaseTarget) * exp(-dt / releaseTau);
    const double release = releaseRate * releaseOpen * storeLoad * (storeCalcium - cleftCalcium);
    const double uptake = uptakeRate / (1 + pow(0.0003 / calcium, 1.8));
    const double leak = leakRate * (storeCalcium - calcium);
    const double transfer = diffusion * (cleftCalcium - calcium);

    // Each gate relaxes towards its target
    const double naOpenTau =
        naOpenTime / warming *
        (1 / (naOpenRise + naOpenFall) + naOpenWindow * fabs(naOpenDrive) / 50);
    states[n * 1 + i] = naOpenTarget + (naOpen - naOpenTarget) * exp(-dt / naOpenTau);
    const double naFastTau =
        naFastTime / warming *
        (1 / (naFastRise + naFastFall) + naFastWindow * fabs(naFastDrive) / 50);
    states[n * 2 + i] = naFastTarget + (naFast - naFastTarget) * exp(-dt / naFastTau);
    const double naSlowTau =
        naSlowTime / warming *
        (1 / (naSlowRise + naSlowFall) + naSlowWindow * fabs(naSlowDrive) / 50);
    states[n * 3 + i] = naSlowTarget + (naSlow - naSlowTarget) * exp(-dt / naSlowTau);
    const double naLateTau =
        naLateTime / warming *
        (1 / (naLateRise + naLateFall) + naLateWindow * fabs(naLateDrive) / 50);
    states[n * 4 + i] = naLateTarget + (naLate - naLateTarget) * exp(-dt / naLateTau);
    const double caOpenTau =
        caOpenTime / warming *
        (1 / (caOpenRise + caOpenFall) + caOpenWindow * fabs(caOpenDrive) / 50);
    states[n * 5 + i] = caOpenTarget + (caOpen - caOpenTarget) * exp(-dt / caOpenTau);
    const double caCloseTau =
        caCloseTime / warming *
        (1 / (caCloseRise + caCloseFall) + caCloseWindow * fabs(caCloseDrive) / 50);
    states[n * 6 + i] = caCloseTarget + (caClose - caCloseTarget) * exp(-dt / caCloseTau);
    const double caRecoverTau =
        caRecoverTime / warming *
        (1 / (caRecoverRise + caRecoverFall) + caRecoverWindow * fabs(caRecoverDrive) / 50);
    states[n * 7 + i] = caRecoverTarget + (caRecover - caRecoverTarget) * exp(-dt / caRecoverTau);
    const double toOpenTau =
        toOpenTime / warming *
        (1 / (toOpenRise + toOpenFall) + toOpenWindow * fabs(toOpenDrive) / 50);
    states[n * 8 + i] = toOpenTarget + (toOpen - toOpenTarget) * exp(-dt / toOpenTau);
    const double toCloseTau =
        toCloseTime / warming *
        (1 / (toCloseRise + toCloseFall) + toCloseWindow * fabs(toCloseDrive) / 50);
    states[n * 9 + i] = toCloseTarget + (toClose - toCloseTarget) * exp(-dt / toCloseTau);
    const double krOpenTau =
        krOpenTime / warming *
        (1 / (krOpenRise + krOpenFall) + krOpenWindow * fabs(krOpenDrive) / 50);
    states[n * 10 + i] = krOpenTarget + (krOpen - krOpenTarget) * exp(-dt / krOpenTau);
    const double krCloseTau =
        krCloseTime / warming *
        (1 / (krCloseRise + krCloseFall) + krCloseWindow * fabs(krCloseDrive) / 50);
    states[n * 11 + i] = krCloseTarget + (krClose - krCloseTarget) * exp(-dt / krCloseTau);
    const double ksOpenTau =
        ksOpenTime / warming *
        (1 / (ksOpenRise + ksOpenFall) + ksOpenWindow * fabs(ksOpenDrive) / 50);
    states[n * 12 + i] = ksOpenTarget + (ksOpen - ksOpenTarget) * exp(-dt / ksOpenTau);
    const double hcnOpenTau =
        hcnOpenTime / warming *
        (1 / (hcnOpenRise + hcnOpenFall) + hcnOpenWindow * fabs(hcnOpenDrive) / 50);
    states[n * 13 + i] = hcnOpenTarget + (hcnOpen - hcnOpenTarget) * exp(-dt / hcnOpenTau);

    // Concentrations and voltage
    const double bound = bufferTotal * bufferAffinity;
    const double cytosolFree =
        1 / (1 + bound / ((calcium + bufferAffinity) * (calcium + bufferAffinity)));
    const double cleftFree =
        1 / (1 + 2 * bound / ((cleftCalcium + bufferAffinity) * (cleftCalcium + bufferAffinity)));
    const double storeFree = 1 / (1 + 3 / ((storeCalcium + 0.4) * (storeCalcium + 0.4)));
    states[n * 15 + i] =
        sodium - dt * chargeToMolar * (iNa + 0.35 * iHcn + 3 * iPump + 3 * iExchange);
    states[n * 16 + i] =
        potassium - dt * chargeToMolar * (iTo + iKr + iKs + iK1 + 0.65 * iHcn - 2 * iPump);
    states[n * 17 + i] =
        calcium * exp(dt * cytosolFree *
                      (0.07 * (leak - uptake) + transfer + chargeToMolar * iExchange) / calcium);
    states[n * 18 + i] =
        cleftCalcium + dt * cleftFree * (4 * release - 250 * transfer - 120 * chargeToMolar * iCa);
    states[n * 19 + i] = storeCalcium + dt * storeFree * (uptake - release - leak);
    states[n * 0 + i] =
        voltage - dt * (iNa + iCa + iTo + iKr + iKs + iK1 + iHcn + iPump + iExchange + stimulus);
  }
}

const double kTypicalStates[kStates] = {-65, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4,    0.4,    0.4,
                                        0.4, 0.4, 0.4, 0.4, 0.3, 9,   138, 0.0002, 0.0005, 2.5};
const double kTypicalParameters[kParameters] = {
    2.5, 26.7, 140,   5.4,  2,      9,   0.02,  0.08,   0.2, 0.12,  0.25, 3.5, 0.03,
    2.2, 600,  0.005, 0.08, 0.0003, 0.2, 0.001, 0.0001, -4,  0.004, 1.1,  -52, 0.1,
    -70, 2,    -72,   20,   -80,    90,  -9,    1,      -22, 35,    -33,  12,  18,
    4,   -24,  25,    -25,  60,     -85, 2,     -6,     120, -78,   200};

void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

// Rows of n values, each within 10% of its row's typical one.
void fill(double *device, const double *typical, int rows, int n) {
  static unsigned state = 1;
  double *row = new double[n];
  for (int k = 0; k < rows; ++k) {
    for (int i = 0; i < n; ++i) {
      state = state * 1664525u + 1013904223u;
      row[i] = typical[k] * (0.9 + 0.2 * state / 4294967296.0);
    }
    check(cudaMemcpy(device + size_t(n) * k, row, n * sizeof(double), cudaMemcpyHostToDevice));
  }
  delete[] row;
}

double checksum(const double *states, int n) {
  size_t count = size_t(n) * kStates;
  double *host = new double[count];
  check(cudaMemcpy(host, states, count * sizeof(double), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (size_t k = 0; k < count; ++k)
    sum += host[k] * (1 + k % 7);
  delete[] host;
  return sum / n;
}

void step(double *states, const double *parameters, int n) {
  advanceCells<<<(n + 127) / 128, 128>>>(states, parameters, 0.01, n);
  check(cudaGetLastError());
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000000;
  bool overlap = argc > 2 && strcmp(argv[2], "overlap") == 0;
  if (n < 1 || n > 20000000 || argc > 2 + overlap) {
    fprintf(stderr, "usage: %s [CELLS, at most 20000000] [overlap]\n", argv[0]);
    return 2;
  }
  double *states, *parameters;
  check(cudaMalloc(&states, sizeof(double) * n * kStates));
  check(cudaMalloc(&parameters, sizeof(double) * n * kParameters));
  fill(states, kTypicalStates, kStates, n);
  fill(parameters, kTypicalParameters, kParameters, n);

  constexpr int kSteps = 5;
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  step(states, parameters, n); // The first launch also loads the code.
  check(cudaEventRecord(start));
  for (int k = 0; k < kSteps; ++k)
    step(states, parameters, n);
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  printf("%d cells: %.3f ms per step, checksum %.17g\n", n, milliseconds / kSteps,
         checksum(states, n));

  if (overlap) {
    // Each thread still touches its own column only, so there is no race.
    double *both;
    check(cudaMalloc(&both, sizeof(double) * n * (kStates - 1 + kParameters)));
    double *shared = both + size_t(n) * (kStates - 1);
    fill(shared, kTypicalParameters, kParameters, n);
    fill(both, kTypicalStates, kStates, n);
    step(both, shared, n);
    printf("overlapping: checksum %.17g\n", checksum(both, n));
  }
}
