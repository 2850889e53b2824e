#include "wave.cuh"

void startWave(const double *in, double *out, int n) { wave<<<(n + 127) / 128, 128>>>(in, out, n); }
