// The callee keeps its own registers, so most caps on the kernel do not link.
__device__ double mix(double seed, int rounds);

__global__ void calls(double *out, int rounds) { out[threadIdx.x] = mix(out[threadIdx.x], rounds); }

int main() { calls<<<1, 128>>>(nullptr, 3); }
