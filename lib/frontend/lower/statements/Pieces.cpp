#include "frontend/lower/statements/Pieces.h"
#include "frontend/lower/Syntax.h"

namespace ksplit::frontend {
using namespace clang;
using model::Bond;

static void tie(StatementRun &Start, size_t Last, Bond Reason) {
  Start.Last = std::max(Start.Last, Last);
  if (!Start.Reason || Reason != Bond::Macro)
    Start.Reason = Reason;
  Start.IsOrdered &= Reason == Bond::Macro;
}

static void tieGotos(ArrayRef<const Stmt *> Flat,
                     MutableArrayRef<StatementRun> Ties) {
  std::map<const LabelDecl *, size_t> DefinedIn;
  std::vector<std::set<const LabelDecl *>> Used(Flat.size());
  for (auto [Index, Child] : llvm::enumerate(Flat)) {
    // What follows a case label is the next statement.
    if (isa<SwitchCase>(Child))
      continue;
    std::set<const LabelDecl *> Defined;
    collectLabels(Child, Defined, Used[Index]);
    for (const LabelDecl *Label : Defined)
      DefinedIn[Label] = Index;
  }
  for (auto [Index, Labels] : llvm::enumerate(Used))
    for (const LabelDecl *Label : Labels)
      if (auto Entry = DefinedIn.find(Label);
          Entry != DefinedIn.end() &&
          (Entry->second != Index || !holdsGotoInOnePart(Flat[Index], Label))) {
        StatementRun &Start = Ties[std::min(Index, Entry->second)];
        tie(Start, std::max(Index, Entry->second), Bond::Goto);
        Start.GoesBack |= Entry->second <= Index;
      }
}

std::vector<StatementRun> findPieces(ArrayRef<const Stmt *> Flat,
                                     ArrayRef<Span> Spans,
                                     const std::set<size_t> &Explicit) {
  // What each statement asks for by itself.
  std::vector<StatementRun> Ties;
  for (auto [Index, Child] : llvm::enumerate(Flat)) {
    Ties.push_back({Index, Index});
    if (Index && Spans[Index] && Spans[Index].File == Spans[Index - 1].File &&
        Spans[Index].Begin < Spans[Index - 1].End)
      tie(Ties[Index - 1], Index, Bond::Macro);
    if (!destroyedObjects(Child).empty() && !Explicit.contains(Index))
      tie(Ties[Index], Flat.size() - 1, Bond::Destructor);
  }
  tieGotos(Flat, Ties);

  std::vector<StatementRun> Pieces;
  for (const StatementRun &Tie : Ties) {
    if (Pieces.empty() || Pieces.back().Last < Tie.First)
      Pieces.push_back(Tie);
    StatementRun &Open = Pieces.back();
    Open.Last = std::max(Open.Last, Tie.Last);
    Open.IsOrdered &= Tie.IsOrdered;
    Open.GoesBack |= Tie.GoesBack;
    if (Open.Reason == Bond::Macro && Tie.Reason)
      Open.Reason = Tie.Reason;
  }
  return Pieces;
}

} // namespace ksplit::frontend
