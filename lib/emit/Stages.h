// The frame and the stage kernels of one split.
#ifndef KSPLIT_EMIT_STAGES_H
#define KSPLIT_EMIT_STAGES_H

#include "emit/Names.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// A kernel, or one instance of a template, with its split.
struct SplitKernel {
  analysis::Facts *Known = nullptr;
  const plan::Split *Parts = nullptr;
  /// The value of __CUDA_ARCH__ that it was read with.
  unsigned Architecture = 0;
  /// For each multiprocessor, the fewest threads at which the split is run.
  unsigned LeastThreads = 0;

  const model::Kernel &kernel() const { return Known->kernel(); }
};

void printStages(const SplitKernel &Source, const Names &Chosen, Writer &Out);

/// The kernel's parameters that \p Asked uses.
std::vector<const model::Parameter *> parametersOf(const model::Kernel &Kernel,
                                                   const plan::Stage &Asked);
/// True if the stage reads blockIdx where no local can stand in for it. It is
/// launched on the whole grid, and the blocks outside the batch leave.
bool needsWholeGrid(const plan::Stage &Asked);

/// "template <...>", or nothing for a plain kernel.
void printTemplateHead(const model::Kernel &Kernel, bool WithDefaults,
                       Writer &Out);
/// "<T, N>", or nothing.
std::string templateArguments(const model::Kernel &Kernel);

std::string frameType(const Names &Chosen);
/// "<Frame, 3>", for ksplit::Queues and ksplit::Queued.
std::string queueArguments(const SplitKernel &Source, const Names &Chosen);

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
