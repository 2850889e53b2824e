// Asks ptxas about candidates: many to a file, in parallel, and only once.
#ifndef KSPLIT_SEARCH_COST_PROBES_H
#define KSPLIT_SEARCH_COST_PROBES_H

#include "emit/Probe.h"
#include "search/Source.h"

namespace ksplit::search {

struct ProbeJob {
  const Source *In = nullptr;
  emit::Probe Code;
  /// One for each stage; empty if it did not compile, or the time ran out.
  std::vector<toolchain::Figures> Compiled;
  std::string Error;
};

llvm::Error runProbes(llvm::MutableArrayRef<ProbeJob> Probes, unsigned Jobs);

} // namespace ksplit::search

#endif
