#pragma once
double half = old / 2;
if (half > 0.4)
  return;
out[i] = half;
