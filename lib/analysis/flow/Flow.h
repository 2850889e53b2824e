// A kernel's statements as a tree that can be rearranged into stages.
#ifndef KSPLIT_ANALYSIS_FLOW_FLOW_H
#define KSPLIT_ANALYSIS_FLOW_FLOW_H

#include "analysis/flow/Effects.h"
#include <memory>

namespace ksplit::analysis {

enum class Role {
  /// Stands for its Source.
  Original,
  /// Declares the variables of Source, or variable Tag, and runs nothing.
  Declaration,
  /// The body of call Tag, expanded in place.
  Expansion,
  /// Cut number Tag.
  Cut,
  /// Writes field Tag of the frame; where it is replayed, reads it.
  Carry,
  /// The Loop of Source, entered at the end of an iteration.
  Continuation,
  /// Hides from the compiler that place Tag may be a constant.
  ConstantBarrier,
  /// The condition of an If: whether the stage has run Tag iterations yet.
  Countdown,
  /// Step Tag of the stage's mapping, which prints it.
  OfMapping,
};

/// The Tag of an original Block: what it is the remains of.
enum class Dissolved { Switch, Loop, Iteration };

/// Children are as in model::Shape.
struct Node {
  model::Shape Kind = model::Shape::Block;
  Role Part = Role::Original;
  unsigned Tag = 0;
  /// Null for what ksplit adds.
  const model::Statement *Source = nullptr;
  /// What jumps call it, and where it jumps.
  model::StatementId Id = model::None;
  model::StatementId Target = model::None;
  /// Of Code.
  std::shared_ptr<const Effects> Own;
  std::vector<model::VariableId> Declares;
  std::vector<model::VariableId> Mentions;
  /// The calls whose results stand in for them in Source's text.
  std::vector<model::CallId> Expanded;
  std::vector<Node> Children;
  /// Whose comments go before it, if not Source's.
  const model::Statement *Commented = nullptr;
  /// Of a Loop; zero if the source does not show it.
  double Iterations = 0;

  bool IsScope = false;
  /// Source's text no longer shows what it holds.
  bool IsRearranged = false;
  /// It ran in an earlier stage, and runs again only if its values are needed.
  bool IsReplayed = false;
  /// A Loop that gets `#pragma unroll 1`.
  bool IsRolled = false;
  /// A constant condition keeps it from running, so it costs nothing.
  bool IsRuledOut = false;
  /// A Loop that gets `#pragma unroll` with this, unless it is zero.
  unsigned Unrolling = 0;

  double likelyIterations() const {
    constexpr double Guess = 16;
    return Iterations > 0 ? Iterations : Guess;
  }
  bool isIndivisible() const { return Source && Source->Indivisible; }
  bool continues() const { return Source && Source->Continues; }
  bool testsLast() const {
    return Source->TestsLast && Part != Role::Continuation;
  }
};

/// Visits \p Root and all below it, parents first.
template <typename AnyNode, typename Visitor>
void forEachNode(AnyNode &Root, const Visitor &Visit) {
  Visit(Root);
  for (auto &Child : Root.Children)
    forEachNode(Child, Visit);
}

bool holdsCut(const Node &Root);
/// The first of the user's statements, to which the calls that were moved
/// before it belong. None if there is none.
model::StatementId firstStatementOf(llvm::ArrayRef<Node> Nodes);
/// The traits of all the code below \p Root.
model::Traits traitsOf(const Node &Root);

/// The jumps below \p Root that leave it.
std::vector<const Node *> exitsOf(const Node &Root);

/// True if no thread reaches the end of \p Last.
bool alwaysJumps(const Node &Last);

/// Visits each Code below \p Root with how often it runs.
void forEachRun(const Node &Root, double Times,
                llvm::function_ref<void(const Node &, double)> Visit);

} // namespace ksplit::analysis

#endif
