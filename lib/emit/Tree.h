// The edits of a whole source tree: generated code, launches and the runtime.
#ifndef KSPLIT_EMIT_TREE_H
#define KSPLIT_EMIT_TREE_H

#include "emit/Wrapper.h"
#include "model/Unit.h"

namespace ksplit::emit {

/// In the root, the folder that gets the runtime's headers.
constexpr const char *RuntimeFolder = "ksplit_runtime";

struct Rewrite {
  /// Changed and new files.
  FileContents Files;
  /// The launches that still run the original.
  std::vector<Diagnostic> Warnings;
};

/// \p Units are by their source files.
llvm::Expected<Rewrite>
rewriteTree(const std::map<std::string, const model::Unit *> &Units,
            llvm::ArrayRef<SplitKernel> Splits, const std::string &Root,
            Form Wanted);

} // namespace ksplit::emit

#endif
