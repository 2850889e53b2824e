#pragma once

__global__ void wave(const double *in, double *out, int n);
void startWave(const double *in, double *out, int n);
