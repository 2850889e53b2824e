// Follows a thread through some code, and notes which statement may have
// written each value that it reads. Short loops are unrolled, so that the
// elements of a local array count one by one, and addresses are polynomials.
#ifndef KSPLIT_ANALYSIS_LOOPS_CODETRACE_H
#define KSPLIT_ANALYSIS_LOOPS_CODETRACE_H

#include "analysis/loops/Counter.h"
#include "analysis/loops/Locals.h"

namespace ksplit::analysis {

/// One of a statement's terms less those within it, or for zero the rest of the
/// statement. A call that is not expanded belongs to it whole.
struct Fragment {
  const Node *Code = nullptr;
  unsigned Term = 0;

  auto operator<=>(const Fragment &) const = default;
};

struct MemoryUse {
  Fragment By;
  const Access *Touch = nullptr;
  std::optional<Polynomial> Address;

  auto operator<=>(const MemoryUse &) const = default;
};

/// A loop whose counter takes the same values each time.
struct ConstantLoop {
  Counter Counted;
  int64_t First = 0;
  unsigned Count = 0;
};

struct CodeTrace {
  struct Read {
    std::set<const Node *> Writers;
    /// It may see a value from before the traced code.
    bool IsExposed = false;
  };
  struct Evaluation {
    /// Leaves out what lives only within the statement.
    std::map<model::PlaceId, Read> Reads;
    std::set<model::PlaceId> Writes;
    model::Traits Does = 0;
    /// Of a term's value, or of what a statement stores.
    Variation Varies = Variation::Constant;
    /// Of the arguments of each approximate function.
    std::map<const model::Expression *, Variation> Approximated;
    /// It calls a function, or reads or writes memory.
    bool IsCostly = false;
    /// Of a term.
    const model::Expression *Source = nullptr;
  };

  std::map<Fragment, Evaluation> Fragments;
  std::set<MemoryUse> Memory;
  std::map<model::PlaceId, std::set<Cell>> ReadCells;
  std::map<model::PlaceId, std::set<Cell>> WrittenCells;
  /// By Cell::Base.
  std::vector<Polynomial> Bases = {Polynomial()};
  std::map<const Node *, std::optional<ConstantLoop>> Loops;
  Locals AtEnd;
};

/// Unset if that takes too many steps.
std::optional<CodeTrace> traceKernel(Facts &Analysis, const Node &Root);

/// As if all of \p Root were an iteration, so that its accesses have addresses.
std::optional<CodeTrace> traceAddresses(Facts &Analysis, const Node &Root);

/// One iteration of \p Loop. A place that its body does not write holds the
/// Symbols::unknown of its id, as does the counter. Other unknowns are later
/// ones, and may differ between iterations.
std::optional<CodeTrace> traceIteration(Facts &Analysis, const Node &Loop);

} // namespace ksplit::analysis

#endif
