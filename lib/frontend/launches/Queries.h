// Follows a kernel's address into helpers, to see whether it can be launched.
#ifndef KSPLIT_FRONTEND_LAUNCHES_QUERIES_H
#define KSPLIT_FRONTEND_LAUNCHES_QUERIES_H

#include "clang/AST/Expr.h"

namespace ksplit::frontend {

/// From the least to the most that can happen to the address.
enum class AddressUse {
  /// The kernel is only asked about, or given attributes.
  Query,
  /// By a call that lib/runtime/loading.cuh does not overload.
  QueryWithoutStages,
  Any,
};

/// What \p Node does with its operands: the arguments of a call, or the
/// initializers of local variables. Those that are missing may meet any use.
/// Only those for which \p IsWanted holds are followed.
std::vector<std::pair<const clang::Expr *, AddressUse>>
usesOfOperands(const clang::Stmt *Node,
               llvm::function_ref<bool(const clang::Expr *)> IsWanted);

/// Without the casts, and a `&` or `*` that does nothing to a function.
const clang::Expr *withoutAddressing(const clang::Expr *Address);

} // namespace ksplit::frontend

#endif
