// What the printers are told of the code that they print.
#ifndef KSPLIT_EMIT_SITE_H
#define KSPLIT_EMIT_SITE_H

#include "emit/Names.h"

namespace ksplit::emit {

/// A kernel, or one instance of a template, with its split.
struct SplitKernel {
  analysis::Facts *Analysis = nullptr;
  std::shared_ptr<const program::Program> Program;
  /// The value of __CUDA_ARCH__ that it was read with.
  unsigned Architecture = 0;
  /// The wrapper times both versions, and keeps the faster.
  bool IsAdaptive = false;
  /// Follows the name, to tell one kernel's candidates apart.
  std::string Label;
  /// Of the kernel, in each source file and for each architecture.
  std::set<uint64_t> Seals;
  /// For a callable: the end of the source file that the code is for, if that
  /// is another than the kernel's.
  const model::Anchor *End = nullptr;

  const model::Kernel &kernel() const { return Analysis->kernel(); }
};

struct StageSite {
  const analysis::Facts &Analysis;
  const program::Variant &Variant;
  const program::Stage &Stage;
  const VariantNames &Names;

  const model::Kernel &kernel() const { return Analysis.kernel(); }
  std::string local(const char *Wish) const {
    return localName(kernel(), Wish);
  }
};

} // namespace ksplit::emit

#endif
