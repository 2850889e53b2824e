// A source file as nvcc's own preprocessor leaves it.
#ifndef KSPLIT_TOOLCHAIN_PREPROCESSING_H
#define KSPLIT_TOOLCHAIN_PREPROCESSING_H

#include "support/Diagnostic.h"
#include "support/Files.h"
#include "toolchain/Nvcc.h"
#include <set>

namespace ksplit::toolchain {

/// Text by the line that it came from. Lines with none are left out.
using Lines = std::map<unsigned, std::string>;

struct PreprocessedFile {
  /// Without directives. A file that is included twice has both texts.
  Lines Text;
  std::set<std::string> Defines;
  bool IsSystem = false;
  /// The first #include of it.
  Location IncludedAt;
};

/// By canonical path.
using Preprocessed = std::map<std::string, PreprocessedFile>;

/// Runs device pass number \p Pass, with \p Changes in place of those files.
llvm::Expected<Preprocessed>
preprocess(const Compilation &How, const FileContents &Changes, size_t Pass);

/// Reads the output of `-E -dD`. Paths start from \p Folder, and those below
/// \p Copy stand for the files that were copied there.
Preprocessed parsePreprocessed(llvm::StringRef Output, llvm::StringRef Folder,
                               llvm::StringRef Copy = "");

} // namespace ksplit::toolchain

#endif
