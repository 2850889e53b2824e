#include "search/mappings/QueuedArms.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/HostValues.h"
#include "program/cuts/Placement.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::search {
using namespace analysis;
using model::Shape;

namespace {

using Statements = llvm::ArrayRef<Node>;

/// An `else if` adds its arms to those of the first `if`.
void collectArms(const Node &Branch, std::vector<Statements> &Arms) {
  if (Branch.Kind == Shape::If) {
    Arms.emplace_back(Branch.Children[1].Children);
    Statements Otherwise = Branch.Children[2].Children;
    if (Otherwise.size() == 1 && Otherwise.front().Kind == Shape::If)
      return collectArms(Otherwise.front(), Arms);
    Arms.push_back(Otherwise);
    return;
  }
  auto IsLabel = [](const Node &Part) { return Part.Kind == Shape::Label; };
  for (Statements Rest =
           Statements(Branch.Children[1].Children).drop_until(IsLabel);
       !Rest.empty();) {
    Rest = Rest.drop_while(IsLabel);
    Arms.push_back(Rest.take_until(IsLabel));
    Rest = Rest.drop_until(IsLabel);
  }
}

/// Outside a loop, the thread's index alone mostly sets apart whole warps.
bool differsBetweenLanes(const Facts &Analysis, const Effects &Selector,
                         const PlaceSet &Changing) {
  bool Differs = !Selector.Accesses.empty();
  for (model::PlaceId Id : Selector.Reads)
    Differs |= (Analysis.pointers().contentOf(Id).Origins &
                (FromMemory | (Changing.test(Id) ? FromThreadIndex : 0))) != 0;
  return Differs;
}

/// All threads load the same value for its test.
bool isUniform(const Facts &Analysis, const Node &Fork) {
  Trace Met;
  return hostSelector(
             Analysis, Fork.Children[0].Source->Code,
             [](const UniformLoad &) { return true; }, Met)
      .has_value();
}

struct Branch {
  std::vector<Statements> HeavyArms;
  /// The statement that follows it.
  model::StatementId Next = model::None;
  bool IsInLoop = false;
  const Node *Source = nullptr;
};

class Finder {
public:
  std::vector<Branch> Found;
  /// Heavy code outside a loop, before which some threads leave.
  std::vector<Statements> AfterExits;

  explicit Finder(const Facts &Analysis) : Analysis(Analysis) {}

  void visit(const Node &Next, model::StatementId Following) {
    if (Next.isIndivisible() || Next.IsRuledOut || add(Next, Following))
      return;
    if (Next.Kind == Shape::Loop) {
      llvm::SaveAndRestore Enter(Changing,
                                 summarize(Analysis.kernel(), Next).Writes);
      llvm::SaveAndRestore Within(IsInLoop, true);
      return visit(Next.Children[2], model::None);
    }
    for (Statements Rest = Next.Children; !Rest.empty();) {
      const Node &Child = Rest.consume_front();
      model::StatementId After =
          Next.Kind == Shape::Block ? firstStatementOf(Rest) : model::None;
      visit(Child, After == model::None ? Following : After);
      if (After != model::None && !IsInLoop && isEarlyExit(Child) &&
          isHeavy(Rest))
        AfterExits.push_back(Rest);
    }
  }

private:
  bool isHeavy(Statements Arm) const {
    // Less work than this does not repay the trip through a queue.
    constexpr double LeastInstructions = 150;
    double Instructions = 0;
    for (const Node &Part : Arm)
      Instructions += summarize(Analysis.kernel(), Part).Cost.Instructions;
    return Instructions >= LeastInstructions;
  }

  bool isEarlyExit(const Node &Next) const {
    return Next.Kind == Shape::If && alwaysJumps(Next.Children[1]) &&
           Next.Source && !isUniform(Analysis, Next) &&
           differsBetweenLanes(Analysis, *Next.Children[0].Own, Changing);
  }

  bool add(const Node &Next, model::StatementId Following) {
    if ((Next.Kind != Shape::If && Next.Kind != Shape::Switch) ||
        !differsBetweenLanes(Analysis, *Next.Children[0].Own, Changing))
      return false;
    Branch Fork{{}, Following, IsInLoop, &Next};
    collectArms(Next, Fork.HeavyArms);
    llvm::erase_if(Fork.HeavyArms,
                   [&](Statements Arm) { return !isHeavy(Arm); });
    Fork.IsInLoop &= !llvm::all_of(Fork.HeavyArms, [&](Statements Arm) {
      return Next.Kind == Shape::If && Arm.back().Kind == Shape::Jump &&
             !Arm.back().continues();
    });
    if (!Fork.HeavyArms.empty())
      Found.push_back(Fork);
    // A lone heavy arm may be a guard around the branch that matters.
    return Fork.HeavyArms.size() > 1;
  }

  const Facts &Analysis;
  PlaceSet Changing;
  bool IsInLoop = false;
};

unsigned registersIn(const Facts &Analysis, Statements Arm) {
  Node Block;
  Block.Children = Arm;
  return summarize(Analysis.kernel(), Block).InnerRegisters;
}

plan::Cut queueAt(model::StatementId At, bool IsAfter = false) {
  return {
      .At = At, .IsAfter = IsAfter, .Regrouping = plan::MappingKind::Queued};
}

std::vector<plan::Cut> queuesFor(llvm::ArrayRef<Statements> Arms,
                                 bool AlsoAfter) {
  std::vector<plan::Cut> Cuts;
  for (Statements Arm : Arms) {
    Cuts.push_back(queueAt(firstStatementOf(Arm)));
    while (Arm.back().Kind == Shape::Jump)
      Arm = Arm.drop_back();
    if (AlsoAfter && !alwaysJumps(Arm.back()))
      Cuts.push_back(queueAt(Arm.back().Id, /*IsAfter=*/true));
  }
  return Cuts;
}

} // namespace

std::vector<std::vector<plan::Cut>> findQueues(const Facts &Analysis,
                                               const Node &Root) {
  Finder Search(Analysis);
  Search.visit(Root, model::None);
  std::vector<std::vector<plan::Cut>> Proposals;
  for (const Branch &Fork : Search.Found) {
    // With one heavy arm, all threads may well take it, and a queue only costs.
    // In a loop that cost ends with the rounds.
    if (Fork.HeavyArms.size() == 1 && !Fork.IsInLoop)
      continue;
    std::vector<std::vector<Statements>> Choices = {Fork.HeavyArms};
    // An arm with few registers may as well stay in the loop.
    unsigned Most = 0;
    for (Statements Arm : Fork.HeavyArms)
      Most = std::max(Most, registersIn(Analysis, Arm));
    std::vector<Statements> Heaviest = Fork.HeavyArms;
    llvm::erase_if(Heaviest, [&](Statements Arm) {
      return 3 * registersIn(Analysis, Arm) < Most;
    });
    if (Fork.IsInLoop && Heaviest.size() < Fork.HeavyArms.size())
      Choices.push_back(Heaviest);
    for (const std::vector<Statements> &Arms : Choices) {
      // What follows the branch goes with each arm, or gets stages of its own.
      Proposals.push_back(queuesFor(Arms, false));
      if (Fork.IsInLoop)
        Proposals.push_back(queuesFor(Arms, true));
      else if (Fork.Next != model::None)
        Proposals.emplace_back(queuesFor(Arms, false))
            .push_back(queueAt(Fork.Next));
    }
  }
  return Proposals;
}

std::vector<std::vector<plan::Cut>> findLoneQueues(const Facts &Analysis,
                                                   const Node &Root) {
  Finder Search(Analysis);
  Search.visit(Root, model::None);
  std::vector<std::vector<plan::Cut>> Proposals;
  for (const Branch &Fork : Search.Found) {
    if (Fork.HeavyArms.size() > 1 || Fork.IsInLoop ||
        isUniform(Analysis, *Fork.Source))
      continue;
    Proposals.push_back(queuesFor(Fork.HeavyArms, false));
    if (Fork.Next != model::None)
      Proposals.emplace_back(queuesFor(Fork.HeavyArms, false))
          .push_back(queueAt(Fork.Next));
  }
  for (Statements Rest : Search.AfterExits)
    Proposals.push_back({queueAt(firstStatementOf(Rest))});
  return Proposals;
}

bool cutsHeavyArm(Facts &Analysis, const plan::Variant &Planned) {
  llvm::Expected<program::Placement> Placed =
      program::placeCuts(Analysis, Planned);
  if (!Placed)
    return !llvm::errorToBool(Placed.takeError());
  Finder Search(Analysis);
  Search.visit(Placed->Root, model::None);
  return llvm::any_of(Search.Found, [](const Branch &Fork) {
    return llvm::any_of(Fork.HeavyArms, [](Statements Arm) {
      return llvm::any_of(Arm, holdsCut);
    });
  });
}

} // namespace ksplit::search
