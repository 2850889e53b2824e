// Variants for the values of arguments, and a sort among neighbours: see assumed.yaml.
#include "../cuts/include/data.cuh"

enum class Scheme : unsigned char { Upwind, Central };

struct Model {
  int order;
  bool damps;
  Scheme scheme;
};

// With its bound known, the loop would hand __expf the constants in `weights`.
__global__ void layered(const Model model, float *data, int n, long layers) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float weights[8], x = data[i];
  for (int layer = 0; layer < layers; ++layer)
    weights[layer] = 0.37f * (layer + 1);
  for (int layer = 0; layer < layers; ++layer)
    x += __expf(weights[layer]) * (model.scheme == Scheme::Upwind ? model.order : 1);
  data[i] = model.damps ? x / 2 : x;
}

// It changes the argument before the cut.
__global__ void countsDown(const int *kinds, double *data, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int trips = kinds[i] % 5;
  steps -= trips;
  for (int trip = 0; trip < trips; ++trip)
    data[i] += steps;
}

int main() {
  constexpr int kMany = 9000;
  for (int layers : {3, 4, 5})
    for (Scheme scheme : {Scheme::Upwind, Scheme::Central})
      layered<<<kGrid, kBlock>>>(Model{-2, true, scheme}, reals<float>(), kCount, layers);
  for (int steps : {7, 8})
    countsDown<<<kMany / kBlock + 1, kBlock>>>(integers(kMany), reals(kMany), kMany, steps);
  return finish();
}
