__global__ void clip(int *out, int n) {
  int at = atomicAdd(out + 64, 1);
  // ksplit: cut
  if (at < n)
    out[at] = 1;
}

void clipAll(int *out) { clip<<<1, 32>>>(out, 8); }
