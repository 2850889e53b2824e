// A callee that is not inlined fills the array, so it lives on the stack. No index shows that.
__device__ __noinline__ void gather(float *window, const float *signal) {
#pragma unroll 1
  for (int k = 0; k < 190; ++k)
    window[k] = signal[k * 32];
}

__global__ void spread(const float *signal, float *out) {
  float window[190];
  gather(window, signal + threadIdx.x);
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 190; ++k)
    sum = sum * window[k] + window[189 - k];
  out[threadIdx.x] = sum;
}
