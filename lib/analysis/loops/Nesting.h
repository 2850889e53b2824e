// Which node of a tree holds which, and which names can be used there.
#ifndef KSPLIT_ANALYSIS_LOOPS_NESTING_H
#define KSPLIT_ANALYSIS_LOOPS_NESTING_H

#include "analysis/flow/Flow.h"

namespace ksplit::analysis {

class Nesting {
public:
  Nesting(const model::Kernel &Kernel, const Node &Root);

  /// Null for the root.
  const Node *parentOf(const Node &Part) const {
    return Positions.at(&Part).Parent;
  }
  /// Also if they are the same.
  bool holds(const Node &Outer, const Node &Inner) const;
  bool precedes(const Node &First, const Node &Second) const {
    return Positions.at(&First).Number < Positions.at(&Second).Number;
  }
  /// Null if no node declares it.
  const Node *declarerOf(model::VariableId Id) const {
    return Declarers.lookup(Id);
  }
  /// True if its name means the variable just before \p At.
  bool isVisible(model::VariableId Id, const Node &At) const;
  /// True if a statement of ksplit's own can stand just before \p Part.
  bool isStatement(const Node &Part) const;

private:
  struct Position {
    const Node *Parent = nullptr;
    unsigned Number = 0;
    unsigned End = 0;
  };

  void add(const Node &Part, const Node *Parent);

  const model::Kernel &Kernel;
  llvm::DenseMap<const Node *, Position> Positions;
  llvm::DenseMap<model::VariableId, const Node *> Declarers;
};

/// True if its parts can only be moved together.
bool isSolid(const Node &Part);

} // namespace ksplit::analysis

#endif
