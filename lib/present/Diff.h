// Changed files as a unified diff.
#ifndef KSPLIT_PRESENT_DIFF_H
#define KSPLIT_PRESENT_DIFF_H

#include "support/Files.h"

namespace ksplit::present {

/// Against the files on disk, with paths from \p Root as `git apply` and
/// `patch -p1` read them. New files come last.
llvm::Expected<std::string> unifiedDiff(llvm::StringRef Root,
                                        const FileContents &Changes);

} // namespace ksplit::present

#endif
