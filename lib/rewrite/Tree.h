// The edits of a whole source tree: generated code, launches and the runtime.
#ifndef KSPLIT_REWRITE_TREE_H
#define KSPLIT_REWRITE_TREE_H

#include "emit/Wrapper.h"
#include "model/Unit.h"

namespace ksplit::rewrite {

/// In the root, the folder that gets the runtime's headers. Each version has a
/// folder of its own in that.
constexpr const char *RuntimeFolder = "ksplit_runtime";

bool isRuntimeFile(llvm::StringRef Path);
/// True for the main header of this version.
bool isCurrentRuntime(llvm::StringRef Path);

struct Rewrite {
  /// Changed and new files.
  FileContents Files;
  /// The launches that still run the original.
  std::vector<Diagnostic> Warnings;
};

struct TreeSettings {
  std::string Root;
  emit::Form Wanted = emit::Form::Plain;
  /// New code follows the tree's .clang-format.
  bool Formats = false;
  /// #line points compilers and profilers at the user's own lines.
  bool MapsLines = false;
  /// See emit::Family::IsSealed.
  bool Seals = false;
  /// Set if other files are split apart from these. See HandOver.h.
  std::function<bool(llvm::StringRef)> MayBeSplitElsewhere;
};

llvm::Expected<Rewrite> rewriteTree(llvm::ArrayRef<const model::Unit *> Units,
                                    llvm::ArrayRef<emit::SplitKernel> Splits,
                                    const TreeSettings &Settings);

} // namespace ksplit::rewrite

#endif
