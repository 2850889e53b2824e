// Markers for a team that cannot be followed.
__global__ void leaves(const float *in, float *out, int n) {
  // ksplit: team
  for (int j = 0; j < n; ++j) {
    if (in[j] < 0)
      break;
    out[j] = in[j];
  }
}

__global__ void tooWide(const float *in, float *out, int n) {
  // ksplit: team 64
  for (int j = 0; j < n; ++j)
    out[j] = in[j];
}

__global__ void noLoop(const float *in, float *out) {
  // ksplit: team
  out[0] = in[0];
}

__global__ void dependent(double *out, int n) {
  double x = out[threadIdx.x];
  // ksplit: team
  for (int j = 0; j < n; ++j)
    for (int k = 0; k < n; ++k)
      x = sin(x + k);
  out[threadIdx.x] = x;
}
