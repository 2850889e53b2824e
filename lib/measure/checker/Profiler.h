// Notes how long each kernel of the program runs, and with which arguments the
// wrapped ones are launched. Nothing is checked meanwhile.
#ifndef KSPLIT_MEASURE_CHECKER_PROFILER_H
#define KSPLIT_MEASURE_CHECKER_PROFILER_H

#include "Interface.h"
#include "Record.h"

namespace ksplit::checker {

/// If CUPTI cannot time the kernels, only their arguments are noted.
void startProfiling(Reporter Report);

/// This thread launches that kernel next.
void noteLaunch(const char *Kernel, uint64_t Threads, const Integer *Arguments,
                size_t Count);

} // namespace ksplit::checker

#endif
