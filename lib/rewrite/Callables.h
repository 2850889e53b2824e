// Tags the lambdas of a split, and leads a library's calls to its wrapper.
// lib/rewrite/UndoCallables.cpp takes each of these edits back.
#ifndef KSPLIT_REWRITE_CALLABLES_H
#define KSPLIT_REWRITE_CALLABLES_H

#include "emit/Edits.h"
#include "rewrite/Tree.h"

namespace ksplit::rewrite {

/// Returns the calls that still run the original.
std::vector<Diagnostic> routeCallable(const model::Callable &Runs,
                                      const TreeSettings &Settings,
                                      emit::Edits &Out);

} // namespace ksplit::rewrite

#endif
