// The edits of a variant's text that take arrays off the stack, or let calls be
// inlined.
#ifndef KSPLIT_PROGRAM_EDITS_SMALLEDITS_H
#define KSPLIT_PROGRAM_EDITS_SMALLEDITS_H

#include "model/Kernel.h"

namespace ksplit::program {

/// Of a static table that a stage declares itself.
struct TableDeclaration {
  unsigned TableIndex = 0;
  const model::Statement *Source = nullptr;
};

struct SmallEdits {
  /// Those of Kernel::Tables that are static.
  std::set<unsigned> Tables;
  std::map<model::VariableId, TableDeclaration> Declarations;
  /// Those of Kernel::Routines whose copies the stages call.
  std::set<unsigned> Copies;
  /// Those of Kernel::Excerpts that are copied.
  std::set<unsigned> Excerpts;
  /// The loops that get `#pragma unroll`.
  std::map<model::StatementId, Location> Unrolled;

  bool empty() const {
    return Tables.empty() && Unrolled.empty() && Excerpts.empty();
  }
  std::set<Location> unrolledLoops() const {
    std::set<Location> All;
    for (const auto &[Id, Where] : Unrolled)
      All.insert(Where);
    return All;
  }
  void add(SmallEdits Other) {
    Tables.merge(Other.Tables);
    Declarations.merge(Other.Declarations);
    Copies.merge(Other.Copies);
    Excerpts.merge(Other.Excerpts);
    Unrolled.merge(Other.Unrolled);
  }
};

} // namespace ksplit::program

#endif
