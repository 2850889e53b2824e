// sm_90 and sm_90a have the same __CUDA_ARCH__, and a wrapper cannot tell which runs.
__global__ void tagged(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  out[1] = 1;
#else
  out[1] = 2;
#endif
}
