#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

namespace ksplit::frontend {
using namespace clang;

const Stmt *withoutAttributes(const Stmt *Source) {
  while (const auto *Attributed = dyn_cast<AttributedStmt>(Source))
    Source = Attributed->getSubStmt();
  return Source;
}

void flatten(const Stmt *Source, std::vector<const Stmt *> &Out) {
  Source = withoutAttributes(Source);
  if (!isa<NullStmt>(Source))
    Out.push_back(Source);
  if (const auto *Case = dyn_cast<SwitchCase>(Source))
    flatten(Case->getSubStmt(), Out);
}

/// Visits each label below \p Source, and each goto to one.
static void forEachLabel(
    const Stmt *Source,
    llvm::function_ref<void(const LabelDecl *, SourceLocation, bool IsGoto)>
        Visit) {
  if (const auto *Label = dyn_cast_or_null<LabelStmt>(Source))
    Visit(Label->getDecl(), Label->getIdentLoc(), false);
  if (const auto *Goto = dyn_cast_or_null<GotoStmt>(Source))
    Visit(Goto->getLabel(), Goto->getLabelLoc(), true);
  if (Source && !isa<Expr>(Source))
    for (const Stmt *Child : Source->children())
      forEachLabel(Child, Visit);
}

void collectLabels(const Stmt *Source, std::set<const LabelDecl *> &Defined,
                   std::set<const LabelDecl *> &Used) {
  forEachLabel(Source,
               [&](const LabelDecl *Label, SourceLocation, bool IsGoto) {
                 (IsGoto ? Used : Defined).insert(Label);
               });
}

void collectLabelUses(
    const Stmt *Source,
    std::map<const LabelDecl *, std::vector<SourceLocation>> &Uses) {
  forEachLabel(Source, [&](const LabelDecl *Label, SourceLocation At, bool) {
    Uses[Label].push_back(At);
  });
}

bool holdsGotoInOnePart(const Stmt *Source, const LabelDecl *Label) {
  if (isa<CompoundStmt>(Source))
    return true;
  const Stmt *Only = nullptr;
  for (const Stmt *Child : Source->children()) {
    std::set<const LabelDecl *> Seen;
    collectLabels(Child, Seen, Seen);
    if (Seen.contains(Label) && std::exchange(Only, Child))
      return false;
  }
  return Only && !isa<LabelStmt>(Source) && holdsGotoInOnePart(Only, Label);
}

std::vector<const VarDecl *> destroyedObjects(const Stmt *Source) {
  std::vector<const VarDecl *> Objects;
  if (const auto *Declarations = dyn_cast<DeclStmt>(Source))
    for (const Decl *Item : Declarations->decls()) {
      const auto *Variable = dyn_cast<VarDecl>(Item);
      if (!Variable || !Variable->hasLocalStorage())
        continue;
      QualType Type = Variable->getType();
      if (destructionMatters(boundTemporary(Type, Variable->getInit())
                                 ? Type.getNonReferenceType()
                                 : Type))
        Objects.push_back(Variable);
    }
  return Objects;
}

bool hasOnlyTopLevelCases(const SwitchStmt *Switch) {
  const auto *Body = dyn_cast<CompoundStmt>(Switch->getBody());
  if (!Body)
    return false;
  std::vector<const Stmt *> Flat;
  for (const Stmt *Child : Body->body())
    flatten(Child, Flat);
  llvm::DenseSet<const Stmt *> TopLevel(llvm::from_range, Flat);
  for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase())
    if (!TopLevel.contains(Case))
      return false;
  return true;
}

const Stmt *bodyOfLoop(const Stmt *Source) {
  if (const auto *For = dyn_cast<ForStmt>(Source))
    return For->getBody();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Source))
    return Range->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Source))
    return While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Source))
    return Do->getBody();
  return nullptr;
}

bool showsItsParts(const Stmt *Source, const SourceManager &Sources) {
  auto AllInFile = [&](std::initializer_list<SourceLocation> Tokens) {
    return llvm::all_of(Tokens, [&](SourceLocation At) {
      return At.isInvalid() || (At.isFileID() && Sources.isWrittenInSameFile(
                                                     At, *Tokens.begin()));
    });
  };
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    return AllInFile({Block->getLBracLoc(), Block->getRBracLoc()});
  if (const auto *If = dyn_cast<IfStmt>(Source))
    return AllInFile({If->getIfLoc(), If->getLParenLoc(), If->getRParenLoc(),
                      If->getElseLoc()});
  if (const auto *Switch = dyn_cast<SwitchStmt>(Source))
    return AllInFile({Switch->getSwitchLoc(), Switch->getLParenLoc(),
                      Switch->getRParenLoc(), Switch->getBody()->getBeginLoc(),
                      Switch->getBody()->getEndLoc()});
  if (const auto *Do = dyn_cast<DoStmt>(Source))
    return AllInFile({Do->getDoLoc(), Do->getWhileLoc(), Do->getRParenLoc()});
  if (const Stmt *Body = bodyOfLoop(Source))
    return Sources.getExpansionLoc(withoutAttributes(Body)->getBeginLoc()) !=
           Sources.getExpansionLoc(Source->getBeginLoc());
  if (isa<ReturnStmt, BreakStmt, ContinueStmt>(Source))
    return Source->getBeginLoc().isFileID();
  return true;
}

bool anyBelow(const Stmt *Root,
              llvm::function_ref<bool(const Stmt *)> Matches) {
  for (SmallVector<const Stmt *> Waiting = {Root}; !Waiting.empty();)
    if (const Stmt *Node = Waiting.pop_back_val()) {
      if (Matches(Node))
        return true;
      llvm::append_range(Waiting, Node->children());
    }
  return false;
}

bool isOnlySubscripted(const VarDecl *Array, const Stmt *Source) {
  if (!Source)
    return true;
  if (const auto *Name = dyn_cast<DeclRefExpr>(Source))
    return Name->getDecl() != Array;
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Source);
      Lambda &&
      llvm::any_of(Lambda->captures(), [&](const LambdaCapture &Capture) {
        return Capture.capturesVariable() && Capture.getCapturedVar() == Array;
      }))
    return false;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Source);
  const auto *Unary = dyn_cast<UnaryOperator>(Source);
  const auto *Binary = dyn_cast<BinaryOperator>(Source);
  bool Accesses = (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
                  (Unary && Unary->isIncrementDecrementOp()) ||
                  (Binary && Binary->isAssignmentOp());
  llvm::SmallVector<const Stmt *> Parts(Source->children());
  const Expr *Element =
      Accesses ? cast<Expr>(Parts.front())->IgnoreParens() : nullptr;
  if (isa_and_nonnull<ArraySubscriptExpr>(Element) &&
      Element->getType()->isArithmeticType()) {
    while (const auto *Row = dyn_cast<ArraySubscriptExpr>(Element)) {
      Parts.push_back(Row->getRHS());
      Element = Row->getLHS()->IgnoreParenImpCasts();
    }
    Parts.front() = isa<DeclRefExpr>(Element) ? nullptr : Element;
  }
  return llvm::all_of(Parts, [&](const Stmt *Child) {
    return isOnlySubscripted(Array, Child);
  });
}

bool isOnlyLoadedFrom(const VarDecl *Variable, const Stmt *Source) {
  int OtherUses = 0;
  auto IsUse = [&](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    return Name && Name->getDecl() == Variable;
  };
  // The members of a local class, and the instances of a generic lambda, are
  // not below the function's statements.
  bool HidesUses = anyBelow(Source, [&](const Stmt *Node) {
    OtherUses += IsUse(Node);
    if (const auto *Load = dyn_cast<ImplicitCastExpr>(Node);
        Load && Load->getCastKind() == CK_LValueToRValue &&
        Load->getType()->isArithmeticType()) {
      const Expr *Part = Load->getSubExpr()->IgnoreParens();
      while (isa<ArraySubscriptExpr, MemberExpr>(Part)) {
        const auto *Element = dyn_cast<ArraySubscriptExpr>(Part);
        Part =
            (Element ? Element->getBase() : cast<MemberExpr>(Part)->getBase())
                ->IgnoreParenImpCasts();
      }
      OtherUses -= IsUse(Part);
    }
    const auto *List = dyn_cast<DeclStmt>(Node);
    const auto *Lambda = dyn_cast<LambdaExpr>(Node);
    return (List && llvm::any_of(List->decls(), llvm::IsaPred<RecordDecl>)) ||
           (Lambda && Lambda->isGenericLambda());
  });
  return !HidesUses && OtherUses == 0;
}

std::set<const Decl *> namedByDecltype(Stmt *Source) {
  struct Collector : DynamicRecursiveASTVisitor {
    std::set<const Decl *> Variables;
    void add(const Expr *Operand) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(Operand))
        Variables.insert(Name->getDecl());
    }
    bool VisitDecltypeTypeLoc(DecltypeTypeLoc Type) override {
      add(Type.getUnderlyingExpr());
      return true;
    }
    bool VisitVarDecl(VarDecl *Variable) override {
      if (const AutoType *Deduced = Variable->getType()->getContainedAutoType();
          Deduced && Deduced->isDecltypeAuto() && Variable->hasInit())
        add(Variable->getInit()->IgnoreUnlessSpelledInSource());
      return true;
    }
  } Search;
  Search.TraverseStmt(Source);
  return std::move(Search.Variables);
}

bool isNamedWithoutReference(const VarDecl *Variable, const Stmt *Source) {
  return anyBelow(Source, [&](const Stmt *Node) {
    const auto *Lambda = dyn_cast<LambdaExpr>(Node);
    return Lambda && Lambda->getCaptureDefault() != LCD_ByRef &&
           !Lambda->getCallOperator()->Encloses(Variable->getDeclContext()) &&
           anyBelow(Lambda->getBody(), [&](const Stmt *Inner) {
             const auto *Name = dyn_cast<DeclRefExpr>(Inner);
             return Name && Name->getDecl() == Variable;
           });
  });
}

const Expr *unwrap(const Expr *Source) {
  for (const Expr *Previous = nullptr; Source != Previous;) {
    Previous = Source = Source->IgnoreParens();
    if (const auto *Full = dyn_cast<FullExpr>(Source))
      Source = Full->getSubExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Source))
      Source = Default->getExpr();
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Source))
      Source = Member->getExpr();
    else if (const auto *Argument =
                 dyn_cast<SubstNonTypeTemplateParmExpr>(Source))
      Source = Argument->getReplacement();
    else if (const auto *Rewritten =
                 dyn_cast<CXXRewrittenBinaryOperator>(Source))
      Source = Rewritten->getSemanticForm();
    else if (const auto *Property = dyn_cast<PseudoObjectExpr>(Source);
             Property && Property->getResultExpr())
      Source = Property->getResultExpr();
    else if (const auto *List = dyn_cast<InitListExpr>(Source);
             List && List->isSemanticForm() && List->isTransparent())
      Source = List->getInit(0);
    else if (const auto *Cast = dyn_cast<CastExpr>(Source);
             Cast && llvm::is_contained({CK_NoOp, CK_ConstructorConversion,
                                         CK_UserDefinedConversion,
                                         CK_AddressSpaceConversion},
                                        Cast->getCastKind()))
      Source = Cast->getSubExpr();
  }
  return Source;
}

bool isImplicitThis(const Expr *Argument) {
  return Argument->IgnoreParenImpCasts()->isImplicitCXXThis();
}

bool isOmitted(const Expr *Argument) {
  return isa<CXXDefaultArgExpr>(Argument) ||
         (isa<IntegerLiteral>(Argument) && Argument->getBeginLoc().isInvalid());
}

const Expr *discardedObject(const CallExpr *Call, const ASTContext &Context) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
  if (!Method || Method->isInstance())
    return nullptr;
  const Expr *Object = nullptr;
  if (isa<CXXOperatorCallExpr>(Call))
    Object = Call->getArg(0);
  anyBelow(Call->getCallee(), [&](const Stmt *Node) {
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Object = Member->getBase();
    return Object != nullptr;
  });
  return Object && Object->HasSideEffects(Context) ? Object : nullptr;
}

const Expr *operandOfArrow(const Expr *Source) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Source->IgnoreImplicit());
  return Call && Call->getOperator() == OO_Arrow ? Call->getArg(0) : nullptr;
}

const Expr *boundTemporary(QualType Type, const Expr *Initializer) {
  if (!Type->isReferenceType() || !Initializer)
    return nullptr;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Initializer))
    Initializer = Default->getExpr();
  if (const auto *Full = dyn_cast<FullExpr>(Initializer))
    Initializer = Full->getSubExpr();
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Initializer);
      Cast && Cast->getCastKind() == CK_NoOp)
    Initializer = Cast->getSubExpr();
  const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Initializer);
  return Temporary ? Temporary->getSubExpr() : nullptr;
}

} // namespace ksplit::frontend
