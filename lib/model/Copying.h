// Fits the excerpts of other files' functions to the file of one kernel.
#ifndef KSPLIT_MODEL_COPYING_H
#define KSPLIT_MODEL_COPYING_H

#include "model/Excerpt.h"
#include "model/Unit.h"

namespace ksplit::model {

/// A function that a kernel reaches in another source file.
struct Linked {
  const Excerpt *Text = nullptr;
  std::vector<CallId> Calls;
  bool IsCalledFromKernelsFile = false;
};

/// Fills Kernel::Excerpts. \p Callees has each after those that it calls, and
/// \p Home is the one of \p Units that holds the kernel.
void addExcerpts(Kernel &Into, llvm::ArrayRef<Linked> Callees, const Unit &Home,
                 llvm::ArrayRef<Unit *> Units);

} // namespace ksplit::model

#endif
