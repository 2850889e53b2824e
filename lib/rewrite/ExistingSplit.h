// The split that an earlier run left on disk, for `validate`. Its stages and
// its runtime stay as they are; only the call in each wrapper changes.
#ifndef KSPLIT_REWRITE_EXISTINGSPLIT_H
#define KSPLIT_REWRITE_EXISTINGSPLIT_H

#include "model/Unit.h"

namespace ksplit::rewrite {

struct ExistingSplit {
  /// The folder to build a mirror of.
  std::string Root;
  /// In checking form, with the runtime.
  FileContents Files;
  /// The names that the wrappers pass to ksplit2::Plan.
  std::vector<std::string> Kernels;
  /// Code that was not generated from the kernels as they are now.
  std::set<Diagnostic> Stale;

  bool exists() const { return !Kernels.empty() || !Stale.empty(); }
};

/// Its root is \p Root, unless the sources are in a split tree that a mirror of
/// \p Root would not hold whole.
llvm::Expected<ExistingSplit>
findExistingSplit(llvm::ArrayRef<const model::Unit *> Units,
                  const std::string &Root);

} // namespace ksplit::rewrite

#endif
