#pragma once
#include "chain.cuh"

void launchByMacro(const double *in, const int *links, double *out, int n);
void launchByAddress(const double *in, const int *links, double *out, int n);
