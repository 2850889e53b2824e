// The frame and the stage kernels of one split.
#ifndef KSPLIT_EMIT_STAGES_H
#define KSPLIT_EMIT_STAGES_H

#include "emit/Names.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// A kernel, or one instance of a template, with its split.
struct SplitKernel {
  analysis::Facts *Known = nullptr;
  const program::Program *Parts = nullptr;
  /// The value of __CUDA_ARCH__ that it was read with.
  unsigned Architecture = 0;
  /// For each multiprocessor, the fewest threads at which the split is run.
  unsigned LeastThreads = 0;
  /// The wrapper times both versions, and keeps the faster.
  bool IsAdaptive = false;
  /// Follows the name, to tell one kernel's candidates apart.
  std::string Label;
  /// Of the kernel, in each source file and for each architecture.
  std::set<uint64_t> Seals;

  const model::Kernel &kernel() const { return Known->kernel(); }
};

void printStages(const SplitKernel &Source, const Names &Chosen, Writer &Out);

void printFallback(const SplitKernel &Source, const Names &Chosen, Writer &Out);

/// "template <...>", or nothing for a plain kernel.
void printTemplateHead(const model::Kernel &Kernel, bool WithDefaults,
                       Writer &Out);
/// "<T, N>", or nothing.
std::string templateArguments(const model::Kernel &Kernel);

/// "lines 3, 7".
std::string describeLines(llvm::ArrayRef<unsigned> Lines);

/// \p Code, in the kernel's namespace if the kernel's definition is not.
std::string inKernelScope(const model::Kernel &Kernel, std::string Code);

/// The first anchor at which all the expanded callees of \p Splits are
/// declared.
const model::Anchor &anchorOf(llvm::ArrayRef<SplitKernel> Splits);
/// Gives the macros, around what \p Print writes, the definitions that they had
/// in the kernel and its callees.
llvm::Error withMacros(llvm::ArrayRef<SplitKernel> Splits, Writer &Out,
                       llvm::function_ref<void()> Print);

} // namespace ksplit::emit

#endif
