// Heavy loops, of which the planner gives only the last two a team.
__device__ double wave(double x) { return sin(x) * exp(-x) / (1 + erfc(x)) + cos(3 * x) * log(2 + x * x); }

__global__ void recurrence(double *out, int steps) {
  double x = out[threadIdx.x];
  for (int step = 0; step < steps; ++step)
    x = wave(x);
  out[threadIdx.x] = x;
}

__global__ void search(const double *in, double *out, int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j) {
    if (in[j] < 0)
      break;
    sum += wave(in[j]);
  }
  out[threadIdx.x] = sum;
}

// The wrapper cannot tell how long this loop is.
__global__ void ragged(const double *in, const int *lengths, double *out) {
  double sum = 0;
  for (int j = 0; j < lengths[threadIdx.x]; ++j)
    sum += wave(in[j]);
  out[threadIdx.x] = sum;
}

// Its load races with its atomic, and two lanes might see different values.
__global__ void peeking(const double *in, int *best, int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j)
    sum += wave(in[j] + threadIdx.x);
  if (int(sum) > *best)
    atomicMax(best, int(sum));
}

__global__ void crowded(const double *in, double *out, int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j)
    sum += wave(in[j] + threadIdx.x);
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void idle(const double *in, double *out, int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j)
    sum += wave(in[j] + threadIdx.x);
  out[threadIdx.x] = sum;
}

// Its atomics change another member than it uses, and its sum lies in loops of unknown length.
struct Site {
  double place, weight, force;
};

__global__ void lattice(Site *sites, int n, int reach, int mode) {
  const Site own = sites[threadIdx.x];
  double sum = 0;
  if (mode != 0)
    for (int j = 0; j < n; ++j)
      for (int shell = -reach; shell <= reach; ++shell) {
        const double term = own.weight / wave(own.place - sites[j].place + shell);
        sum += term;
        atomicAdd(&sites[j].force, -term);
      }
  atomicAdd(&sites[threadIdx.x].force, sum);
}

void run(double *in, double *out, int *counts, int n) {
  recurrence<<<1, 128>>>(out, n);
  search<<<1, 128>>>(in, out, n);
  ragged<<<1, 128>>>(in, counts, out);
  peeking<<<1, 128>>>(in, counts, n);
  crowded<<<9000, 128>>>(in, out, n);
  idle<<<1, 128>>>(in, out, n);
  lattice<<<1, 128>>>(reinterpret_cast<Site *>(in), n, n / 100, n % 2);
}
