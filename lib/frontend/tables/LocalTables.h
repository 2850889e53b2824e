// Finds the local arrays that one static copy could stand for:
//
//   float a[3] = {1, 2, 4};      int b[2];
//   return a[i];                 b[0] = 31; b[1] = 28;
//                                return b[i];
//
// Each element is set to a constant once, before any other use of the array.
// All other uses read an element's value, so its address goes nowhere.
#ifndef KSPLIT_FRONTEND_TABLES_LOCALTABLES_H
#define KSPLIT_FRONTEND_TABLES_LOCALTABLES_H

#include "clang/AST/Expr.h"

namespace ksplit::frontend {

struct LocalTable {
  const clang::VarDecl *Array = nullptr;
  const clang::DeclStmt *Declaration = nullptr;
  /// In the order of the elements. Empty if it has an initializer.
  std::vector<const clang::BinaryOperator *> Fills;
  /// The bits of each element.
  std::vector<llvm::APInt> Values;
};

/// Only those that are read at some index which is no constant.
std::vector<LocalTable> findTables(const clang::FunctionDecl *Function);

/// As LocalTable::Values. Empty unless its initializer has only constants.
std::vector<llvm::APInt> initialValuesOf(const clang::VarDecl *Array);

} // namespace ksplit::frontend

#endif
