// Parses printed stages beside their kernel, and checks that each piece of the
// user's text means in them what it means where it was written.
#ifndef KSPLIT_FRONTEND_VERIFY_VERIFY_H
#define KSPLIT_FRONTEND_VERIFY_VERIFY_H

#include "model/Kernel.h"
#include "support/Files.h"
#include "toolchain/Nvcc.h"

namespace ksplit::frontend {

/// The stages of one split, printed with the marks of model/Origin.h.
struct Draft {
  const model::Kernel *Kernel = nullptr;
  /// Holds them, and nothing else.
  std::string Namespace;
  size_t Stages = 0;
  bool HasTables = false;
  bool HasExcerpts = false;
};

struct Mismatch {
  Diagnostic Cause;
  /// Whose text it is in, as in Kernel::Functions. Zero is the kernel, which
  /// also stands for what ksplit wrote.
  unsigned Function = 0;
  /// Qualifying these may help.
  std::set<std::string> Names;
  /// Its draft has these, which may be the cause.
  bool HasTables = false;
  bool HasExcerpts = false;
};

/// For each of \p Drafts. \p Texts stand in for the files, and hold them all.
llvm::Expected<std::vector<std::vector<Mismatch>>>
verify(const toolchain::Compilation &How, const toolchain::Implied &Settings,
       const FileContents &Texts, llvm::ArrayRef<Draft> Drafts);

} // namespace ksplit::frontend

#endif
