// A special register with one percent sign.
__global__ void kernel(float *out) {
  float x = sinf(out[threadIdx.x]);
  // ksplit: cut
  unsigned lane, size;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm("mov.u32 %0,%ntid.x;" : "=r"(size));
  x += lane + size;
  out[threadIdx.x] = expf(x);
}
void launch(float *out) { kernel<<<1, 32>>>(out); }
