NVCC = nvcc

app: call_chain.cu harness.cuh routines.cuh
	$(NVCC) -O3 -arch=sm_90 call_chain.cu -o app
