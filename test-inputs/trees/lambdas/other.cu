#include "step.cuh"

void stepAgain(int *cells, int n) { step(cells, n, 5); }
