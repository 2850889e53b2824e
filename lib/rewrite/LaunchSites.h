// Makes a kernel's launches call its wrapper. lib/rewrite/Undo.cpp
// takes each of these edits back.
#ifndef KSPLIT_REWRITE_LAUNCHSITES_H
#define KSPLIT_REWRITE_LAUNCHSITES_H

#include "emit/Edits.h"
#include "emit/Wrapper.h"

namespace ksplit::rewrite {

struct Redirection {
  /// Where the wrapper must be declared.
  std::vector<model::Anchor> Declarations;
  /// The launches that still run the original.
  std::vector<Diagnostic> Warnings;
};

Redirection redirectLaunches(llvm::ArrayRef<const model::Unit *> Units,
                             const emit::Family &Group, const std::string &Root,
                             emit::Edits &Out);

} // namespace ksplit::rewrite

#endif
