// Another program may have an instance of this.
template <int N> __global__ void offered(int *out) { out[threadIdx.x] = N; }
