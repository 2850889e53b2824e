// The changes of a function's text that make one of its tables static.
#ifndef KSPLIT_FRONTEND_TABLES_TABLETEXT_H
#define KSPLIT_FRONTEND_TABLES_TABLETEXT_H

#include "frontend/source/SourceText.h"
#include "frontend/tables/LocalTables.h"

namespace ksplit::frontend {

struct TableText {
  /// Its Name is only that of the array.
  model::Table Table;
  Edits Changes;
};

/// It has an Obstacle if a macro writes what would have to change.
TableText textOf(const LocalTable &Source, SourceText &Text);

} // namespace ksplit::frontend

#endif
