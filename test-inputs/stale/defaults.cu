// An edit of either default changes no machine code.
template <int Scale = 2> __global__ void fill(int *out, int value = 3) {
  int at = atomicAdd(out, 1);
  // ksplit: cut
  out[at] = Scale * value;
}

void run(int *out) {
  fill<2><<<1, 32>>>(out, 3);
  fill<2><<<1, 32>>>(out);
  fill<<<1, 32>>>(out, 3);
}
