// Changed files as a unified diff, or as Clang's replacements.
#ifndef KSPLIT_PRESENT_DIFF_H
#define KSPLIT_PRESENT_DIFF_H

#include "support/Files.h"

namespace ksplit::present {

/// Against \p Before, or else the files on disk, with paths from \p Root as
/// `git apply` and `patch -p1` read them. New files come last.
llvm::Expected<std::string> unifiedDiff(llvm::StringRef Root,
                                        const FileContents &Changes,
                                        const FileContents &Before = {});

/// The YAML that clang-apply-replacements reads, for files that exist.
llvm::Expected<std::string> exportedFixes(const FileContents &Changes);

} // namespace ksplit::present

#endif
