// What ties the iterations of one loop to each other, through the thread's
// variables and through memory.
#ifndef KSPLIT_ANALYSIS_LOOPS_DEPENDENCES_H
#define KSPLIT_ANALYSIS_LOOPS_DEPENDENCES_H

#include "analysis/loops/Distance.h"
#include "analysis/loops/Nesting.h"

namespace ksplit::analysis {

/// The elements of a local array that one iteration has to itself: Count of
/// them, Step bytes apart, from byte Scale * counter + First on.
struct OwnCells {
  model::PlaceId Place = 0;
  int64_t Size = 0;
  int64_t Scale = 0;
  int64_t First = 0;
  unsigned Count = 0;
  int64_t Step = 0;
  /// It is one element, which is only ever subscripted. An object can then
  /// stand in for the array, so that no lane indexes that by its own counter.
  bool IsElement = false;
  /// If not, the lanes have nothing to hand on.
  bool IsWritten = true;
  /// Nor do they if each element is only ever read by the lane that wrote it.
  bool StaysInLane = false;
};

/// Two uses of memory, of which the first writes.
struct MemoryPair {
  const MemoryUse *Writer = nullptr;
  const MemoryUse *Other = nullptr;
  bool MeetWithin = false;
  bool MeetAcross = false;
};

/// The tree of a stage, and what is known of it.
struct TracedStage {
  Facts &Analysis;
  const Overlap &Aliases;
  const Nesting &Tree;
  const CodeTrace &Whole;
  /// The arrays of which the lanes have one copy, and not one each.
  PlaceSet Common;
  /// Its lanes can list the terms of long inner loops.
  bool HasLists = false;

  /// True if all lanes would notice \p Code, so that only one may run it.
  bool hasEffect(const Node &Code) const {
    return Code.Own &&
           (Code.Own->isObservable() || Code.Own->Writes.intersects(Common));
  }
};

class Dependences {
public:
  /// Fails unless the loop's iterations are known when it starts.
  static llvm::Expected<Dependences> find(const TracedStage &Stage,
                                          const Node &Loop);

  Counter Counted;
  /// If it is a constant.
  std::optional<unsigned> Count;
  CodeTrace Iteration;
  /// The statements that write each place.
  std::map<model::PlaceId, std::set<const Node *>> Writers;
  /// The places among those that outlive an iteration, each with a statement
  /// that then reads it.
  std::map<model::PlaceId, const Node *> Lasting;
  /// Those of them in which no two iterations meet. A common one has no cells.
  std::map<model::PlaceId, OwnCells> Owned;
  /// Integers among them that are only added to, and so in any order.
  std::set<model::PlaceId> Summed;
  /// Of arrays that it only reads.
  std::vector<OwnCells> ReadElements;
  /// Less those that can never meet.
  std::vector<MemoryPair> Pairs;

  /// Adds what the wrapper must check, if iterations may run in any order but
  /// for the fragments that stay \p InOrder.
  void addChecks(const TracedStage &Stage, const Node &Loop,
                 llvm::function_ref<bool(Fragment)> InOrder,
                 LaunchChecks &Checks) const;

private:
  IterationDistance distances(Facts &Analysis) const;
  void findLasting(const TracedStage &Stage, const Node &Body);
  bool isSum(const TracedStage &Stage, const Node &Body,
             model::PlaceId Id) const;
  bool isElement(const TracedStage &Stage, const Node &Body,
                 model::PlaceId Id) const;
  void findReadElements(const TracedStage &Stage, const Node &Body);
  bool staysApart(const TracedStage &Stage, model::PlaceId Id) const;
  std::optional<OwnCells> cellsOf(const TracedStage &Stage, const Node &Body,
                                  model::PlaceId Id) const;
  void findPairs(const TracedStage &Stage);
};

/// True if the place can be copied from one lane to another by its name.
bool isPortable(const Facts &Analysis, model::PlaceId Id);

/// The places that \p Part writes for a statement outside it, each with one.
std::map<model::PlaceId, const Node *> resultsOf(const TracedStage &Stage,
                                                 const Node &Part);

} // namespace ksplit::analysis

#endif
