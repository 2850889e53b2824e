// Makes a kernel's launches call its wrapper. lib/frontend/Restoration.cpp
// takes each of these edits back.
#ifndef KSPLIT_EMIT_LAUNCHSITES_H
#define KSPLIT_EMIT_LAUNCHSITES_H

#include "emit/Edits.h"
#include "emit/Wrapper.h"

namespace ksplit::emit {

struct Redirection {
  /// Where the wrapper must be declared.
  std::vector<model::Anchor> Declarations;
  /// The launches that still run the original.
  std::vector<Diagnostic> Warnings;
};

Redirection redirectLaunches(llvm::ArrayRef<const model::Unit *> Units,
                             const Family &Group, const std::string &Root,
                             Edits &Out);

} // namespace ksplit::emit

#endif
