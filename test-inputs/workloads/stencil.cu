// A high-order stencil: the elastic forces on three displacement fields, as terms that are added up. The
// compiler keeps the loads that terms share in registers.
#include "harness.cuh"
#include <cmath>

constexpr int kRadius = 2;

// Fourth-order first derivative.
__device__ inline double slope(const double *field, int at, int step) {
  return (8 * (field[at + step] - field[at - step]) - (field[at + 2 * step] - field[at - 2 * step])) / 12;
}

// d/da (stiffness * d field/db).
__device__ inline double flux(const double *stiffness, const double *field, int at, int a, int b) {
  return (8 * (stiffness[at + a] * slope(field, at + a, b) - stiffness[at - a] * slope(field, at - a, b)) -
          (stiffness[at + 2 * a] * slope(field, at + 2 * a, b) - stiffness[at - 2 * a] * slope(field, at - 2 * a, b))) /
         12;
}

__global__ void elasticForce(const double *__restrict__ u, const double *__restrict__ v,
                             const double *__restrict__ w, const double *__restrict__ lambda,
                             const double *__restrict__ mu, double *__restrict__ force, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= side || y >= side || z >= side)
    return;
  const int dx = 1, dy = side + 2 * kRadius, dz = dy * dy;
  const int at = (x + kRadius) * dx + (y + kRadius) * dy + (z + kRadius) * dz;
  double fx = 0, fy = 0, fz = 0;
  fx += flux(lambda, v, at, dx, dy) + flux(mu, v, at, dy, dx);
  fy += flux(lambda, u, at, dy, dx) + flux(mu, u, at, dx, dy);
  fx += flux(lambda, w, at, dx, dz) + flux(mu, w, at, dz, dx);
  fz += flux(lambda, u, at, dz, dx) + flux(mu, u, at, dx, dz);
  fy += flux(lambda, w, at, dy, dz) + flux(mu, w, at, dz, dy);
  fz += flux(lambda, v, at, dz, dy) + flux(mu, v, at, dy, dz);
  const int points = side * side * side, own = x + side * (y + side * z);
  force[own] = fx;
  force[own + points] = fy;
  force[own + 2 * points] = fz;
}

int main(int argc, char **argv) {
  int side = int(std::cbrt(problemSize(argc, argv)));
  size_t padded = size_t(side + 2 * kRadius) * (side + 2 * kRadius) * (side + 2 * kRadius);
  double *fields = randomPlanes(padded, 5);
  dim3 grid((side + 31) / 32, (side + 3) / 4, (side + 1) / 2);
  measure("stencil", 3 * side * side * side, [&](double *out) {
    elasticForce<<<grid, dim3(32, 4, 2)>>>(fields, fields + padded, fields + 2 * padded, fields + 3 * padded,
                                           fields + 4 * padded, out, side);
  });
}
