// The first stage keeps a store that it never reaches, through a pointer that may point at a
// parameter which that stage does not name.
#include "include/data.cuh"

__global__ void eitherParameter(int *a, int n, int first, int second) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  for (int outer = a[i] % 3; outer > 0; --outer) {
    int *chosen = i & 1 ? &first : &second;
    int inner = 0;
    do {
      a[i] += inner;
      // ksplit: cut
      first = a[i] % 7;
    } while (++inner < 3);
    *chosen += outer;
    a[i] += *chosen;
  }
  a[i] += second;
}

int main() {
  eitherParameter<<<kGrid, kBlock>>>(integers(), kCount, 5, 7);
  return finish();
}
