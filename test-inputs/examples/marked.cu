// The smallest kernel with a cut that the user chose.
__global__ void wave(float *data) {
	float größe = sinf(data[threadIdx.x]); // In mètres.
	// ksplit: cut
	data[threadIdx.x] = expf(größe);
}

int main() {
	float *data = nullptr;
	cudaMalloc(&data, 128);
	cudaMemset(data, 0, 128);
	wave<<<1, 32>>>(data);
}
