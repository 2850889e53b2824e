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
  for (auto [Index, Each] : llvm::enumerate(Flat)) {
    // What follows a case label is the next statement.
    if (isa<SwitchCase>(Each))
      continue;
    std::set<const LabelDecl *> Defined;
    collectLabels(Each, Defined, Used[Index]);
    for (const LabelDecl *Label : Defined)
      DefinedIn[Label] = Index;
  }
  for (auto [Index, Labels] : llvm::enumerate(Used))
    for (const LabelDecl *Label : Labels)
      if (auto Found = DefinedIn.find(Label);
          Found != DefinedIn.end() &&
          (Found->second != Index || !holdsGotoInOnePart(Flat[Index], Label))) {
        StatementRun &Start = Ties[std::min(Index, Found->second)];
        tie(Start, std::max(Index, Found->second), Bond::Goto);
        Start.GoesBack |= Found->second <= Index;
      }
}

std::vector<StatementRun> findPieces(ArrayRef<const Stmt *> Flat,
                                     ArrayRef<Span> Spans) {
  // What each statement asks for by itself.
  std::vector<StatementRun> Ties;
  for (auto [Index, Each] : llvm::enumerate(Flat)) {
    Ties.push_back({Index, Index});
    if (Index && Spans[Index] && Spans[Index].File == Spans[Index - 1].File &&
        Spans[Index].Begin < Spans[Index - 1].End)
      tie(Ties[Index - 1], Index, Bond::Macro);
    if (!destroyedObjects(Each).empty())
      tie(Ties[Index], Flat.size() - 1, Bond::Destructor);
  }
  tieGotos(Flat, Ties);

  std::vector<StatementRun> Pieces;
  for (const StatementRun &Each : Ties) {
    if (Pieces.empty() || Pieces.back().Last < Each.First)
      Pieces.push_back(Each);
    StatementRun &Open = Pieces.back();
    Open.Last = std::max(Open.Last, Each.Last);
    Open.IsOrdered &= Each.IsOrdered;
    Open.GoesBack |= Each.GoesBack;
  }
  return Pieces;
}

} // namespace ksplit::frontend
