// For capped.cu.
__device__ double mix(double seed, int rounds) {
  double values[40];
#pragma unroll
  for (int k = 0; k < 40; ++k)
    values[k] = seed + k;
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int k = 0; k < 40; ++k)
      values[k] += values[(k + 5) % 40] * values[(k + 11) % 40];
  return values[0];
}
