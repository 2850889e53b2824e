// Progress on standard error: a bar on a terminal, and elsewhere a line now and
// then.
#ifndef KSPLIT_SUPPORT_PROGRESS_H
#define KSPLIT_SUPPORT_PROGRESS_H

#include "support/Process.h"

namespace ksplit {

void setShowsProgress(bool Shows);

/// As inParallel. The bar is gone at the end.
void withProgress(llvm::StringRef Doing, size_t Count, unsigned Jobs,
                  llvm::function_ref<void(size_t)> Task);

} // namespace ksplit

#endif
