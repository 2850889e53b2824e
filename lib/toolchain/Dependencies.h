// The rules for make that -MD has nvcc write.
#ifndef KSPLIT_TOOLCHAIN_DEPENDENCIES_H
#define KSPLIT_TOOLCHAIN_DEPENDENCIES_H

#include "support/Process.h"

namespace ksplit::toolchain {

/// \p Path as a word of a rule.
std::string forMake(llvm::StringRef Path);

struct DependencyEdits {
  /// The files below Copy stand for those below Original. Both may be empty.
  std::string Copy;
  std::string Original;
  /// The copies with this in their path are left out.
  std::string Dropped;
  /// Each also gets an empty rule, so that it may be deleted.
  Arguments Added;
  /// If not empty, the originals and the added files are named from here.
  std::string Base;
};

/// \p Rules as they are, if they are not in nvcc's form of one path a line.
std::string editDependencies(llvm::StringRef Rules,
                             const DependencyEdits &Edits);

} // namespace ksplit::toolchain

#endif
