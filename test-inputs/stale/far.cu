// A callee in another file, for -rdc.
__device__ int afar(int value) { return value + 555555; }
