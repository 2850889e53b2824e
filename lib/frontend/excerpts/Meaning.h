// What a function does, in terms that hold in any source file: the shape of its
// code, with every type, constant and binding, and likewise for all that those
// lead to. The user's names do not count, so a renamed copy has the same.
#ifndef KSPLIT_FRONTEND_EXCERPTS_MEANING_H
#define KSPLIT_FRONTEND_EXCERPTS_MEANING_H

#include "model/Excerpt.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

struct Meaning {
  /// With no Text.
  model::Excerpt Found;
  /// One for each of its entities.
  std::vector<const clang::NamedDecl *> Declarations;
};

/// \p IsImported says by an entity's place that only the linker is to know it.
/// If it is null, that holds for what cannot be copied or is not in this file.
Meaning meaningOf(const clang::FunctionDecl *Function,
                  llvm::function_ref<bool(size_t)> IsImported = nullptr);

/// Whether a copy under another name can stand for it.
bool isPlainFunction(const clang::FunctionDecl *Function);

} // namespace ksplit::frontend

#endif
