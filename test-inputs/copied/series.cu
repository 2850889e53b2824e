enum Unused { kFirst, kSecond };

// Its callers declare `terms` const.
extern "C" __host__ __device__ double series(double x, double terms[], int count) {
  double sum = 0;
  for (int k = count - 1; k >= 0; --k)
    sum = sum * x + terms[k];
  return sum;
}
