// A module of its own, with a variable of the same name as one in places.cu.
static __device__ int variable[32];

static __global__ void storeAddress(int **slot) { *slot = variable; }

void storeFarAddress(int **slot) { storeAddress<<<1, 1>>>(slot); }
