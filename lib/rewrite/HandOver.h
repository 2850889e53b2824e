// Brings a launch to the wrapper in another file, where each file is split by
// itself. The linker joins the two, so neither needs to know of the other:
//
//   // The kernel's file, if it is split:
//   extern "C" void *ksplit2_entry_MANGLED(void *kernel);
//   // The launch's file. With no such function, the original runs.
//   ksplit2_either(kernel, ksplit2_entry_MANGLED)<<<grid, block>>>(x);
#ifndef KSPLIT_REWRITE_HANDOVER_H
#define KSPLIT_REWRITE_HANDOVER_H

#include "emit/Edits.h"
#include "emit/Wrapper.h"

namespace ksplit::rewrite {

/// Whether other files can launch through the wrapper of \p Defined.
bool takesHandOver(const model::Kernel &Defined);

/// Lets other files launch through the wrapper of \p Group, if they can.
void offerWrapper(llvm::ArrayRef<const model::Unit *> Units,
                  const emit::Family &Group, emit::Edits &Out);

/// For a file that only hands launches over, and so needs no runtime.
void mapFirstLine(const std::string &File, emit::Edits &Out);

/// For the launches of kernels that none of \p Units defines, and whose plain
/// name \p MayBeSplit. Returns a warning for each that stays with the original.
std::vector<Diagnostic> handOverLaunches(
    llvm::ArrayRef<const model::Unit *> Units, const std::string &Root,
    llvm::function_ref<bool(llvm::StringRef)> MayBeSplit, emit::Edits &Out);

} // namespace ksplit::rewrite

#endif
