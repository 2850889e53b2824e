#include "program/cuts/Reconvergence.h"
#include "program/steps/Rounds.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

bool hasCollective(const Node &Tree) {
  return (traitsOf(Tree) & Collective) != 0;
}

/// Follows the threads that pass a cut, from the inside out.
class Follower {
public:
  StatementId Meeting = None;
  bool IsRefused = false;

  Follower(const Node &Root, unsigned Tag, bool KeepsShared)
      : Path(pathToCut(Root, Tag)), KeepsShared(KeepsShared) {
    Spine = {&Root};
    for (unsigned Index : Path) {
      if (Spine.back()->Kind == Shape::Block)
        for (const Node &Before :
             llvm::ArrayRef(Spine.back()->Children).take_front(Index))
          forEachNode(Before, [&](const Node &Part) {
            if (Part.Kind == Shape::Jump)
              (Part.continues() ? Continued : Left).insert(Part.Target);
          });
      Spine.push_back(&Spine.back()->Children[Index]);
    }
    for (size_t Level = Path.size(); Level-- > 0;) {
      if (!leave(Level))
        return;
      // The threads of a barrier count their iterations alike.
      HasJoined |= (Spine[Level]->Kind != Shape::Block &&
                    Spine[Level]->Part != Role::Countdown) ||
                   Left.contains(Spine[Level]->Id);
    }
  }

private:
  /// These return whether the threads go on with no cut for all of them.
  bool pass(llvm::ArrayRef<Node> Statements, bool InSwitch) {
    for (const Node &Next : Statements) {
      if (Next.Part == Role::Cut && !InSwitch &&
          (HasJoined || !OwnArmCooperates))
        return false;
      HasJoined |= Next.Kind == Shape::Label;
      if (!hasCollective(Next))
        continue;
      if (HasJoined && !InSwitch) {
        Meeting = firstStatementOf({&Next, Statements.end()});
        return false;
      }
      IsRefused |= HasJoined;
      OwnArmCooperates = true;
    }
    return true;
  }

  bool leave(size_t Level) {
    const Node &Outer = *Spine[Level];
    if (Outer.Kind == Shape::Loop)
      return goAround(Outer);
    llvm::ArrayRef<Node> Parts = Outer.Children;
    bool InSwitch = Level > 0 && Spine[Level - 1]->Kind == Shape::Switch;
    if (Outer.Kind == Shape::Block &&
        !pass(Parts.drop_front(Path[Level] + 1), InSwitch))
      return false;
    bool OthersCooperate =
        Outer.Kind == Shape::If
            ? hasCollective(Parts[3 - Path[Level]])
            : InSwitch &&
                  llvm::any_of(Parts.take_front(Path[Level]), hasCollective);
    // Saving shared memory at the cut takes a barrier too.
    IsRefused |= OthersCooperate && (OwnArmCooperates || KeepsShared);
    return true;
  }

  bool goAround(const Node &Loop) {
    llvm::ArrayRef<Node> Body = Loop.Children[2].Children;
    HasJoined |= Continued.contains(Loop.Id);
    if (isSliced(Loop) && !HasJoined)
      return true;
    IsRefused |= HasJoined && (hasCollective(Loop.Children[1]) ||
                               hasCollective(Loop.Children[3]));
    pass(Body, false);
    // The stage that finishes the loop must have all of a block's threads.
    if (Meeting == None && hasCollective(Loop) && !isSliced(Loop) &&
        needsRounds(Loop) && firstCutsOf(Loop).size() > 1)
      Meeting = firstStatementOf(Body);
    return Meeting == None;
  }

  std::vector<unsigned> Path;
  bool KeepsShared;
  std::vector<const Node *> Spine;
  std::set<StatementId> Left;
  std::set<StatementId> Continued;
  bool HasJoined = false;
  bool OwnArmCooperates = false;
};

} // namespace

llvm::Expected<StatementId> findMeetingPoint(const Node &Root, unsigned Tag,
                                             bool KeepsShared,
                                             const Location &At) {
  Follower Threads(Root, Tag, KeepsShared);
  if (Threads.IsRefused)
    return fail(
        {At, Problem::Collective,
         "threads on both sides of the branch around this cut use "
         "barriers or warp intrinsics, and would be in different stages",
         "cut before or after the branch"});
  return Threads.Meeting;
}

} // namespace ksplit::program
