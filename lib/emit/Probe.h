// A source file with candidate stages in it, for ptxas to put figures on or for
// Clang to verify.
#ifndef KSPLIT_EMIT_PROBE_H
#define KSPLIT_EMIT_PROBE_H

#include "emit/Surroundings.h"
#include "model/Unit.h"

namespace ksplit::emit {

struct Probe {
  const model::Kernel *Kernel = nullptr;
  std::string Code;
  model::Anchor At;
  /// The template arguments, as "<...>".
  std::string Arguments;
  std::vector<std::string> Stages;
};

llvm::Expected<Probe> makeProbe(const SplitKernel &Source);
/// All device code of the split, with the marks that frontend/verify reads.
llvm::Expected<Probe> makeDraft(const SplitKernel &Source);

/// Probe N is put in this namespace.
std::string probeNamespace(size_t Index);

/// The changed files. The unit's own kernels are emptied, as compiling them
/// again would only cost time.
llvm::Expected<FileContents> insertProbes(const std::string &Source,
                                          const model::Unit &Read,
                                          llvm::ArrayRef<const Probe *> Probes);
/// Likewise, but the kernels stay, to be compared with.
llvm::Expected<FileContents> insertDrafts(const std::string &Source,
                                          const model::Unit &Read,
                                          llvm::ArrayRef<const Probe *> Drafts);

} // namespace ksplit::emit

#endif
