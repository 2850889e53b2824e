// The types and the stage kernels of one split.
#ifndef KSPLIT_EMIT_STAGES_H
#define KSPLIT_EMIT_STAGES_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printStages(const SplitKernel &Split, const Names &Names, Writer &Out);
void printFallback(const SplitKernel &Split, const Names &Names, Writer &Out);

/// Those of the kernel's parameters that the stage takes.
std::vector<const model::Parameter *> parametersOf(const StageSite &Site);

/// "template <...>", or nothing for a plain kernel.
void printTemplateHead(const model::Kernel &Kernel, bool WithDefaults,
                       Writer &Out);
/// "<T, N>", or nothing.
std::string templateArguments(const model::Kernel &Kernel);

/// "lines 3, 7".
std::string describeLines(llvm::ArrayRef<unsigned> Lines);

/// "the loop on line 7", or several.
std::string describeLoops(const std::set<unsigned> &Lines);

} // namespace ksplit::emit

#endif
