#include "frontend/verify/Outline.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include <numeric>

namespace ksplit::frontend {
using namespace clang;
using model::Position;

Position positionIn(const FunctionDecl *Function, SourceLocation At) {
  const SourceManager &Sources = Function->getASTContext().getSourceManager();
  auto [Home, Start] =
      Sources.getDecomposedExpansionLoc(Function->getBody()->getBeginLoc());
  Position Path;
  while (At.isValid()) {
    auto [File, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(At));
    if (File == Home && Offset < Start)
      break;
    Path.insert(Path.begin(), File == Home ? Offset - Start : Offset);
    if (File == Home)
      return Path;
    At = Sources.getIncludeLoc(File);
  }
  return {};
}

const Expr *implicitTestOf(const Stmt *Code) {
  auto ImplicitTestOf = [](const auto *Node) -> const Expr * {
    return Node && Node->getConditionVariable() ? Node->getCond() : nullptr;
  };
  for (const Expr *Test : {ImplicitTestOf(dyn_cast<IfStmt>(Code)),
                           ImplicitTestOf(dyn_cast<WhileStmt>(Code))})
    if (Test)
      return Test;
  return nullptr;
}

/// Clang starts a constructor's call at the variable that it initializes.
static SourceRange writtenRange(const Stmt *Code) {
  const auto *Value = dyn_cast<Expr>(Code);
  const auto *Construction =
      Value ? dyn_cast<CXXConstructExpr>(Value->IgnoreImplicit()) : nullptr;
  if (!Construction || isa<CXXTemporaryObjectExpr>(Construction))
    return Code->getSourceRange();
  if (Construction->getParenOrBraceRange().isValid())
    return Construction->getParenOrBraceRange();
  return Construction->getNumArgs() ? writtenRange(Construction->getArg(0))
                                    : SourceRange();
}

Outline::Outline(const FunctionDecl *Function) : Function(Function) {
  add(Function->getBody(), nullptr);
  std::vector<size_t> Order(Parts.size());
  std::iota(Order.begin(), Order.end(), 0);
  llvm::sort(Order, [&](size_t Left, size_t Right) {
    return std::tie(Parts[Left].First, Left) <
           std::tie(Parts[Right].First, Right);
  });
  for (size_t Index : Order)
    Sorted.push_back(&Parts[Index]);
}

void Outline::add(const Stmt *Code, const Part *Parent) {
  if (!Code || isa<NullStmt>(Code))
    return;
  // A stage may declare the variables of one statement one by one.
  if (const auto *List = dyn_cast<DeclStmt>(Code)) {
    for (const Decl *Item : List->decls())
      add(Item, Parent);
    return;
  }
  // Pragmas are printed apart from their loop.
  if (const auto *Attributed = dyn_cast<AttributedStmt>(Code))
    return add(Attributed->getSubStmt(), Parent);
  SourceRange Range = writtenRange(Code);
  const Part *Added = &Parts.emplace_back(
      Code, nullptr, Parent, positionIn(Function, Range.getBegin()),
      positionIn(Function, Range.getEnd()));
  const auto *Loop = dyn_cast<CXXForRangeStmt>(Code);
  if (!Loop) {
    for (const Stmt *Child : Code->children())
      if (Child != implicitTestOf(Code))
        add(Child, Added);
    return;
  }
  for (const Stmt *Child : std::initializer_list<const Stmt *>{
           Loop->getInit(), Loop->getLoopVarStmt(), Loop->getRangeInit(),
           Loop->getBody()})
    add(Child, Added);
}

void Outline::add(const Decl *Declared, const Part *Parent) {
  Position Name = positionIn(Function, Declared->getLocation());
  const Part *Added =
      &Parts.emplace_back(nullptr, Declared, Parent, Name, Name);
  if (const auto *Variable = dyn_cast<VarDecl>(Declared);
      Variable && !Variable->isCXXForRangeDecl())
    add(Variable->getInit(), Added);
}

ArrayRef<const Outline::Part *> Outline::startingIn(const Position &Begin,
                                                    const Position &End) const {
  auto From = [&](const Position &At) {
    return llvm::partition_point(
               Sorted,
               [&](const Part *Candidate) { return Candidate->First < At; })
        .base();
  };
  return {From(Begin), From(End)};
}

std::vector<const Outline::Part *> Outline::within(const Position &Begin,
                                                   const Position &End) const {
  auto IsInside = [&](const Part *Candidate) {
    return Candidate->First >= Begin && Candidate->First < End &&
           Candidate->Last >= Begin && Candidate->Last < End;
  };
  auto IsCovered = [&](const Part *Candidate) {
    // What has no text of its own is part of that which has.
    do
      Candidate = Candidate->Parent;
    while (Candidate && (Candidate->First.empty() || Candidate->Last.empty()));
    return Candidate && IsInside(Candidate);
  };
  std::vector<const Part *> Largest;
  for (const Part *Candidate : startingIn(Begin, End))
    if (IsInside(Candidate) && !IsCovered(Candidate))
      Largest.push_back(Candidate);
  return Largest;
}

const Stmt *Outline::loopWithin(const Position &Begin,
                                const Position &End) const {
  for (const Part *Candidate : startingIn(Begin, End)) {
    if (isa_and_nonnull<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(
            Candidate->Code))
      return Candidate->Code;
    // Its header comes last.
    if (Candidate->Parent && isa_and_nonnull<DoStmt>(Candidate->Parent->Code))
      return Candidate->Parent->Code;
  }
  return nullptr;
}

} // namespace ksplit::frontend
