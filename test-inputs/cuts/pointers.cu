// Local arrays, and pointers into locals, which move from stage to stage.
#include "include/data.cuh"

__global__ void arrays(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double grid[3][4];
  char letters[5] = {1, 2, 3};
  for (int k = 0; k < 12; ++k)
    grid[k / 4][k % 4] = a[i] * k;
  letters[i % 5] = a[i] * 100;
  a[i] = 0;
  // ksplit: cut
  grid[i % 3][1] = -1;
  // ksplit: cut
  for (int k = 0; k < 12; ++k)
    a[i] += grid[k % 3][k / 3] * letters[k % 5];
}

__global__ void aliases(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y = 2 * x, row[4] = {x, y, 3, 4};
  double *either = x > 0.5 ? &x : &y;
  double *anywhere = i % 3 == 0 ? out + i : i % 3 == 1 ? &row[i % 4] : nullptr;
  double *end = row + 4;
  double &picked = row[i % 2];
  double **indirect = &either;
  a[i] = 0;
  // ksplit: cut
  **indirect += 10;
  picked *= 3;
  if (anywhere)
    *anywhere -= 1;
  for (double *at = row; at != end; ++at)
    a[i] += *at;
  out[i] += x - 2 * y;
}

struct View {
  double *data;
  int size;
};

__device__ double total(View view) {
  double sum = 0;
  for (int k = 0; k < view.size; ++k)
    sum += view.data[k];
  return sum;
}

// From the cut on, the arrays are reached only through pointers.
__global__ void stored(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double left[3] = {a[i], 1, 2}, right[2] = {a[i] * 5, 7};
  View view{left + i % 2, 2};
  double *rows[2] = {left, right};
  a[i] = 0;
  // ksplit: cut
  rows[i % 2][1] += rows[1][0];
  a[i] = total(view) + rows[1][1];
}

__device__ void smooth(const double *from, double *to) {
  for (int k = 0; k < 4; ++k)
    to[k] = from[k] + 0.5 * from[(k + 1) % 4];
}

__global__ void pingPong(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double ping[4] = {a[i], 1, 2, 3}, pong[4] = {};
  double *from = ping, *to = pong;
  for (int k = 0; k < i % 4; ++k) {
    smooth(from, to);
    double *spare = from;
    from = to;
    to = spare;
  }
  a[i] = 0;
  // ksplit: cut
  smooth(from, to);
  // ksplit: cut
  a[i] = to[0] - from[3] + ping[1];
}

__device__ void fill(double *target, double value) { *target = value; }

__global__ void writtenByCallee(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = 1, whole = 0;
  fill(&x, a[i] * 9);
  double part = modf(x, &whole);
  a[i] = 0;
  // ksplit: cut
  a[i] = x + whole * 3 - part;
}

int main() {
  double *out = reals();
  arrays<<<kGrid, kBlock>>>(reals(), kCount);
  aliases<<<kGrid, kBlock>>>(reals(), out, kCount);
  stored<<<kGrid, kBlock>>>(reals(), kCount);
  pingPong<<<kGrid, kBlock>>>(reals(), kCount);
  writtenByCallee<<<kGrid, kBlock>>>(reals(), kCount);
  return finish();
}
