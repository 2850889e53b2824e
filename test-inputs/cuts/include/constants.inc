#ifndef CONSTANTS_INC
#define CONSTANTS_INC
#define GRAVITY 9.81
// Needs the kernel's own names.
const double weight = GRAVITY * data[i], drag = weight / 3;
#include "steps.inc"
#endif