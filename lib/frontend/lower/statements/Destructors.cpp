#include "frontend/lower/statements/Destructors.h"
#include "frontend/inline/Calls.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/statements/StatementText.h"
#include "support/RuntimeNames.h"

namespace ksplit::frontend {
using namespace clang;

static bool isJump(const Stmt *Node) {
  return isa<ReturnStmt, BreakStmt, ContinueStmt>(Node);
}

static bool declaresNamesake(const Stmt *Node, const VarDecl *Object) {
  const auto *List = dyn_cast<DeclStmt>(Node);
  auto IsNamesake = [&](const Decl *Item) {
    const auto *Named = dyn_cast<NamedDecl>(Item);
    return Named && Named != Object &&
           Named->getDeclName() == Object->getDeclName();
  };
  return List && llvm::any_of(List->decls(), [&](const Decl *Item) {
           const auto *Parts = dyn_cast<DecompositionDecl>(Item);
           return IsNamesake(Item) ||
                  (Parts && llvm::any_of(Parts->bindings(), IsNamesake));
         });
}

/// All that canDestroyExplicitly asks, but for the jumps.
static bool isPlainObject(const Activation &Current,
                          ArrayRef<const Stmt *> Flat, size_t Index) {
  const auto *List = cast<DeclStmt>(Flat[Index]);
  const auto *Object =
      List->isSingleDecl() ? cast<VarDecl>(List->getSingleDecl()) : nullptr;
  if (!Object || !Object->getIdentifier() ||
      !Object->getType()->isRecordType() ||
      Object->getType().isVolatileQualified() || Object->isInvalidDecl() ||
      llvm::any_of(
          Object->attrs(),
          [](const Attr *Written) { return !isa<UnusedAttr>(Written); }) ||
      Current.isNamedByDecltype(Object) ||
      Current.Names.declare(Object->getType()).empty())
    return false;
  for (SourceLocation At :
       {List->getBeginLoc(), Object->getLocation(), List->getEndLoc()})
    if (!At.isFileID())
      return false;
  ArrayRef<SourceText::Token> FromName = Current.Text.tokens(
      Current.Text.outerSpan({Object->getLocation(), List->getEndLoc()}));
  return FromName.size() > 1 &&
         llvm::is_contained({tok::semi, tok::equal, tok::l_paren, tok::l_brace},
                            FromName[1].Kind) &&
         llvm::none_of(Flat, [&](const Stmt *Child) {
           return isa<SwitchCase>(Child) ||
                  anyBelow(Child, [&](const Stmt *Node) {
                    return isa<GotoStmt, IndirectGotoStmt, LabelStmt>(Node) ||
                           declaresNamesake(Node, Object);
                  });
         });
}

static bool hasRoomAtJumps(const Activation &Current,
                           ArrayRef<const Stmt *> Flat, size_t First,
                           bool IsFixed);

/// \p IsFixed is for text that is printed as it is, such as a macro's.
static bool hasRoomAtJumps(const Activation &Current, const Stmt *Source,
                           bool IsFixed) {
  if (!Source)
    return true;
  if (isa<Expr>(Source))
    return !anyBelow(Source, [](const Stmt *Node) {
      return isa<StmtExpr>(Node) && anyBelow(Node, isJump);
    });
  const auto *Switch = dyn_cast<SwitchStmt>(Source);
  IsFixed |= !showsItsParts(Source, Current.Text.sources()) ||
             (Switch && (Switch->getInit() || Switch->getConditionVariable() ||
                         !hasOnlyTopLevelCases(Switch)));
  if (isJump(Source) && IsFixed)
    return false;
  if (const auto *Block = dyn_cast<CompoundStmt>(Source)) {
    std::vector<const Stmt *> Flat;
    for (const Stmt *Child : Block->body())
      flatten(Child, Flat);
    // Such an object ties the cases of a switch together.
    IsFixed |= llvm::any_of(Flat, llvm::IsaPred<SwitchCase>) &&
               llvm::any_of(Flat, [](const Stmt *Child) {
                 return !destroyedObjects(Child).empty();
               });
    return hasRoomAtJumps(Current, Flat, 0, IsFixed);
  }
  return llvm::all_of(Source->children(), [&](const Stmt *Child) {
    return hasRoomAtJumps(Current, Child, IsFixed);
  });
}

static bool hasRoomAtJumps(const Activation &Current,
                           ArrayRef<const Stmt *> Flat, size_t First,
                           bool IsFixed) {
  for (size_t Index = First; Index < Flat.size(); ++Index) {
    IsFixed |= !destroyedObjects(Flat[Index]).empty() &&
               !isPlainObject(Current, Flat, Index);
    // What follows a case label is the next statement.
    if (!isa<SwitchCase>(Flat[Index]) &&
        !hasRoomAtJumps(Current, Flat[Index], IsFixed))
      return false;
  }
  return true;
}

bool canDestroyExplicitly(const Activation &Current,
                          ArrayRef<const Stmt *> Flat, size_t Index) {
  return Current.HasText && !Current.IsVerbatim &&
         !destroyedObjects(Flat[Index]).empty() &&
         isPlainObject(Current, Flat, Index) &&
         hasRoomAtJumps(Current, Flat, Index, false);
}

Statement beginLife(Activation &Current, const Stmt *Source, Span Whole) {
  const VarDecl *Object = destroyedObjects(Source).front();
  std::string Name = Object->getNameAsString();
  std::string Type =
      Current.Names.declare(Object->getType().getUnqualifiedType());
  std::string Room = Current.Shared.freshName(Name + "_room");
  std::string Prefix =
      inRuntime("Storage<") + Type + "> " + Room + "; " +
      (Object->getType().isConstQualified() ? "const auto &" : "auto &") +
      Name + " = " + Room + ".value; ::new ((void *)&" + Room + ") " + Type;
  std::string Suffix = ";";

  ArrayRef<SourceText::Token> Initializer =
      Current.Text
          .tokens({Whole.File,
                   Current.Text.outerSpan(Object->getLocation()).End,
                   Whole.End})
          .drop_back();
  if (!Initializer.empty() && Initializer.front().Kind == tok::equal) {
    Initializer.consume_front();
    if (Initializer.front().Kind != tok::l_brace) {
      Prefix += "(";
      Suffix = ");";
    }
  }
  Span Written =
      Initializer.empty()
          ? Span()
          : Span{Whole.File, Initializer.front().Begin, Initializer.back().End};
  Statement Lowered = lowerCode(
      Current, Source->getBeginLoc(), Written,
      [&] { return lowerDeclaration(Current, Object).Code; }, Prefix, Suffix);
  if (!Written)
    Lowered.Text = Prefix + Suffix;
  // The type may be a local one.
  addMentions(Current, Whole, Lowered);
  VariableId Id = Current.Locals.at(Object);
  Lowered.Declares = {Id};
  Current.Model.Variables[Id].IsDestroyedExplicitly = true;
  Current.Lives.push_back({Object, Lowered.Id});
  return Lowered;
}

static Statement lowerDestructor(Activation &Current, const VarDecl *Object,
                                 SourceLocation At) {
  Statement Lowered = lowerCode(Current, At, {}, [&] {
    return lowerDestruction(Current, variableAddress(Current, Object),
                            Object->getType());
  });
  Lowered.Text = inRuntime("destroy(") + Object->getNameAsString() + ");";
  return Lowered;
}

void endLives(Activation &Current, size_t Outer, const CompoundStmt *Source,
              Statement &Block) {
  for (; Current.Lives.size() > Outer; Current.Lives.pop_back()) {
    // The block's own text has the destructor at those jumps.
    Current.Rewritten -= Current.Lives.back().Jumps;
    if (!isJump(Source->body_back()))
      Block.Children.push_back(lowerDestructor(
          Current, Current.Lives.back().Object, Source->getRBracLoc()));
  }
}

Statement afterDestructors(Activation &Current, Statement Jump,
                           SourceLocation At) {
  // Statements are numbered as they begin.
  auto Ends = [&](const OpenLife &Life) {
    return Life.Declaration > Jump.Target;
  };
  if (llvm::none_of(Current.Lives, Ends))
    return Jump;
  Statement Group = startStatement(Current, model::Shape::Block, At, {});
  Group.IsScope = false;
  for (OpenLife &Life :
       llvm::make_filter_range(llvm::reverse(Current.Lives), Ends)) {
    Group.Children.push_back(lowerDestructor(Current, Life.Object, At));
    ++Life.Jumps;
    ++Current.Rewritten;
  }
  Group.Children.push_back(std::move(Jump));
  return Group;
}

} // namespace ksplit::frontend
