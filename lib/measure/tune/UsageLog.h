// Reads what checker/Profiler.cpp wrote.
#ifndef KSPLIT_MEASURE_TUNE_USAGELOG_H
#define KSPLIT_MEASURE_TUNE_USAGELOG_H

#include "search/Usage.h"
#include "llvm/Support/JSON.h"

namespace ksplit::measure {

class UsageLog {
public:
  /// Returns whether \p Line is one of the profiler's.
  bool add(const llvm::json::Object &Line);

  bool empty() const { return Kernels.empty(); }
  search::Usage usage() const;

private:
  search::Usage Kernels;
  /// The driver's names for each kernel, and the nanoseconds by those.
  std::map<std::string, std::set<std::string>> Symbols;
  std::map<std::string, double> Times;
};

} // namespace ksplit::measure

#endif
