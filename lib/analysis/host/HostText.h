// A HostExpr as C++, with no more parentheses than a reader or a compiler's
// warning asks for.
#ifndef KSPLIT_ANALYSIS_HOST_HOSTTEXT_H
#define KSPLIT_ANALYSIS_HOST_HOSTTEXT_H

#include "analysis/host/Preconditions.h"

namespace ksplit::analysis {

/// How the wrapper names a parameter or one of its members.
std::string argumentText(const model::Kernel &Kernel, model::PlaceId Id);

/// What the names in the text are.
struct HostText {
  const model::Kernel &Kernel;
  std::string Launch = "launch";
  std::string Range = "Range";
  std::vector<std::string> TripCounts;

  std::string of(const HostExpr &Value) const;
  /// As `of`, but a constant reads `true` or `false`.
  std::string ofTest(const HostExpr &Test) const;
  /// The call of a member of the runtime's Run.
  std::string of(const Precondition &Needed) const;

private:
  std::string listOf(llvm::ArrayRef<HostExpr> Values) const;
  std::string operandOf(const HostExpr &Operand, const HostExpr &Outer,
                        bool IsFirst) const;
  std::string operationOf(const HostExpr &Operation) const;
};

} // namespace ksplit::analysis

#endif
