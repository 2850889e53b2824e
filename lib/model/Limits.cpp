#include "model/Limits.h"

namespace ksplit::model {

std::optional<Diagnostic> findExceededLimit(const Extent &Reached,
                                            const Location &Where) {
  constexpr Extent Most{1000000, 1000, 50000, 128};
  auto Refuse = [&](size_t Limit, const char *Unit, const char *Remedy) {
    return Diagnostic{Where, Problem::Limit,
                      "with its callees the kernel has more than " +
                          std::to_string(Limit) + " " + Unit,
                      Remedy};
  };
  if (Reached.Statements > Most.Statements)
    return Refuse(Most.Statements, "statements",
                  "split it at its top level yourself");
  if (Reached.Nesting > Most.Nesting)
    return Refuse(Most.Nesting, "levels of branches and loops",
                  "write a long chain of else-ifs as a switch");
  if (Reached.OperandDepth > Most.OperandDepth)
    return Refuse(Most.OperandDepth, "levels of operands",
                  "write a long sum as several statements");
  if (Reached.CallDepth > Most.CallDepth)
    return Refuse(Most.CallDepth, "levels of calls",
                  "write the deepest of them as a loop");
  return std::nullopt;
}

Diagnostic recursionOf(const std::string &Callee, const Location &Where) {
  return {Where, Problem::Recursion, "'" + Callee + "' calls itself",
          "write the recursion as a loop"};
}

} // namespace ksplit::model
