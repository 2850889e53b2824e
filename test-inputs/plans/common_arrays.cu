// Local arrays that the lanes of a team have in common, and pointers that are assumed to be aligned.
#include "../cuts/include/data.cuh"

__device__ void shuffle(const int *from, const int *order, int *to) {
  int columns[4][10];
  for (int column = 0; column < 4; ++column)
    for (int j = 0; j < 10; ++j)
      columns[order[column]][j] = from[10 * column + j];
  for (int j = 0; j < 40; ++j)
    to[j] = columns[j % 4][j / 4] + j;
}

__global__ void climbs(const int *text, int *out, int rounds, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int plain[40];
  int best[40] = {};
  int order[4] = {0, 1, 2, 3};
  float record = 0;
  for (int round = 0; round < rounds; ++round) {
    int other = (text[i] + round) % 4, kept = order[other];
    order[other] = order[0];
    order[0] = kept;
    shuffle(text + i, order, plain);
    plain[round] ^= plain[39];
    float score = 0;
    for (int j = 0; j < 39; ++j)
      score += sqrtf(plain[j] * 3 + plain[j + 1]);
    if (score > record) {
      record = score;
      for (int j = 0; j < 40; ++j)
        best[j] += plain[j];
    }
  }
  for (int j = 0; j < 40; ++j)
    out[40 * i + j] = best[j];
}

__global__ void corners(const double *in, double *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  for (int k = 0; k < 4; ++k)
    out[4 * i + k] = in[i] * (k + 0.5);
}

int main() {
  climbs<<<kGrid, kBlock>>>(integers(kCount + 40), integers(40 * kCount), 9, kCount);
  for (int shift : {0, 1})
    corners<<<kGrid, kBlock>>>(reals(), reals(4 * kCount + 1) + shift, kCount);
  return finish();
}
