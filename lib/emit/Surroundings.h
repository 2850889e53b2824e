// Where generated code stands, and what it needs around it there.
#ifndef KSPLIT_EMIT_SURROUNDINGS_H
#define KSPLIT_EMIT_SURROUNDINGS_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// \p Code, in the kernel's namespace if the kernel's definition is not.
std::string inKernelScope(const model::Kernel &Kernel, std::string Code);

/// The first anchor at which all the expanded callees of \p Splits are
/// declared.
const model::Anchor &anchorOf(llvm::ArrayRef<SplitKernel> Splits);

/// Gives macros, by name, these definitions around what \p Print writes.
void withDefinitions(const std::map<std::string, std::string> &Definitions,
                     Writer &Out, llvm::function_ref<void()> Print);

/// Gives the macros, around what \p Print writes, the definitions that they had
/// in the kernel and its callees.
llvm::Error withMacros(llvm::ArrayRef<SplitKernel> Splits, Writer &Out,
                       llvm::function_ref<void()> Print);

} // namespace ksplit::emit

#endif
