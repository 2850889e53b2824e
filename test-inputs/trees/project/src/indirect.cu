#include "launches.h"

#define START(kernel, threads, ...) kernel<<<(threads + 127) / 128, 128>>>(__VA_ARGS__)

void launchByMacro(const double *in, const int *links, double *out, int n) {
  START(chain<SIZE>, n, in, links, out, n);
}

void launchByAddress(const double *in, const int *links, double *out, int n) {
  void *arguments[] = {&in, &links, &out, &n};
  cudaLaunchKernel((void *)chain<SIZE>, (n + 127) / 128, 128, arguments, 0, 0);
}
