// Which statements of a block cannot be parted.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_PIECES_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_PIECES_H

#include "frontend/source/SourceText.h"
#include "clang/AST/Stmt.h"

namespace ksplit::frontend {

/// Statements First to Last. The rest is as in model::Statement.
struct StatementRun {
  size_t First = 0;
  size_t Last = 0;
  std::optional<model::Bond> Reason;
  bool IsOrdered = true;
  bool GoesBack = false;
};

/// \p Flat is as flatten() gives it. Each statement is in one piece. The
/// declarations in \p Explicit tie nothing, as in Destructors.h.
std::vector<StatementRun> findPieces(llvm::ArrayRef<const clang::Stmt *> Flat,
                                     llvm::ArrayRef<Span> Spans,
                                     const std::set<size_t> &Explicit);

} // namespace ksplit::frontend

#endif
