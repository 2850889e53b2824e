__global__ void clear(float *data) { data[threadIdx.x] = 0; }
