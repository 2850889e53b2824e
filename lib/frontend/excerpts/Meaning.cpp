#include "frontend/excerpts/Meaning.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/state/VariableTable.h"
#include "frontend/source/SourceText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Its class, its type and its children say all that it does.
bool isOnlyShape(const Stmt *Code) {
  return isa<CompoundStmt, NullStmt, IfStmt, SwitchStmt, SwitchCase, WhileStmt,
             DoStmt, ForStmt, CXXForRangeStmt, BreakStmt, ContinueStmt,
             ReturnStmt, AttributedStmt, CallExpr, ConditionalOperator,
             ArraySubscriptExpr, ParenExpr, ImplicitValueInitExpr,
             CXXScalarValueInitExpr, MaterializeTemporaryExpr,
             CXXBindTemporaryExpr, FullExpr, CXXThisExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, SubstNonTypeTemplateParmExpr, ArrayInitLoopExpr,
             ArrayInitIndexExpr, StmtExpr, CompoundLiteralExpr,
             CXXStdInitializerListExpr, CXXRewrittenBinaryOperator>(Code);
}

bool isPlainConstant(const Stmt *Code) {
  return isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
             UnaryExprOrTypeTraitExpr, TypeTraitExpr, OffsetOfExpr,
             CXXNoexceptExpr, SizeOfPackExpr, ConceptSpecializationExpr,
             RequiresExpr>(Code);
}

/// Its arguments tell where the assertion stands, which may differ.
bool reportsAssertion(const Stmt *Code) {
  const auto *Call = dyn_cast<CallExpr>(Code);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() &&
         Callee->getName() == "__assert_fail";
}

bool mayHoldAddress(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  const auto *Class = Element->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return Element->hasPointerRepresentation();
  return llvm::any_of(Class->fields(),
                      [](const FieldDecl *Field) {
                        return mayHoldAddress(Field->getType());
                      }) ||
         llvm::any_of(Class->bases(), [](const CXXBaseSpecifier &Base) {
           return mayHoldAddress(Base.getType());
         });
}

bool isLocalName(const Expr *Target) {
  const auto *Name = dyn_cast<DeclRefExpr>(Target->IgnoreParens());
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType();
}

bool showsAddress(const Stmt *Code) {
  if (const auto *Cast = dyn_cast<CastExpr>(Code))
    return Cast->getCastKind() == CK_PointerToIntegral ||
           (Cast->getCastKind() == CK_BitCast &&
            Cast->getSubExpr()->getType()->isPointerType() &&
            mayHoldAddress(Cast->getSubExpr()->getType()->getPointeeType()));
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Code))
    return Call->isAssignmentOp() &&
           mayHoldAddress(Call->getArg(0)->getType()) &&
           !isLocalName(Call->getArg(0));
  const auto *Binary = dyn_cast<BinaryOperator>(Code);
  if (!Binary || !mayHoldAddress(Binary->getLHS()->getType()))
    return false;
  return Binary->getOpcode() == BO_Assign
             ? !isLocalName(Binary->getLHS())
             : Binary->isEqualityOp() &&
                   !isa<CXXNullPtrLiteralExpr, GNUNullExpr, IntegerLiteral>(
                       Binary->getRHS()->IgnoreParenCasts());
}

/// What \p Code only calls, or only reads a value of, if anything.
const Expr *readBy(const Stmt *Code) {
  if (const auto *Call = dyn_cast<CallExpr>(Code))
    return Call->getCallee()->IgnoreParenImpCasts();
  const auto *Cast = dyn_cast<CastExpr>(Code);
  if (!Cast || Cast->getCastKind() != CK_LValueToRValue)
    return nullptr;
  for (const Expr *Part = Cast->getSubExpr();;) {
    Part = Part->IgnoreParens();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Part))
      Part = Element->getBase()->IgnoreParenImpCasts();
    else if (const auto *Member = dyn_cast<MemberExpr>(Part))
      Part = Member->getBase();
    else
      return Part;
  }
}

class Describer {
public:
  Describer(const FunctionDecl *Function,
            llvm::function_ref<bool(size_t)> IsImported)
      : Context(Function->getASTContext()), IsImported(IsImported) {
    refer(Function);
    Out.Found.ShowsAddresses = mayHoldAddress(Function->getReturnType());
  }

  Meaning run() && {
    for (size_t Index = 0; Index < Out.Declarations.size(); ++Index) {
      const NamedDecl *Next = Out.Declarations[Index];
      Current = {Next->getNameAsString(), whereIs(Next->getLocation())};
      add(Next->getKind());
      if (const auto *Function = dyn_cast<FunctionDecl>(Next))
        addFunction(Function, Index);
      else if (const auto *Variable = dyn_cast<VarDecl>(Next))
        addGlobal(Variable);
      else if (const auto *List = dyn_cast<EnumDecl>(Next))
        add(List->getIntegerType());
      else
        addClass(cast<CXXRecordDecl>(Next));
      Out.Found.Meaning.push_back(std::move(Current));
    }
    return std::move(Out);
  }

private:
  Location whereIs(SourceLocation At) const {
    return locate(Context.getSourceManager(), At);
  }

  void add(uint64_t Number) {
    Current.Hash = llvm::stable_hash_combine(Current.Hash, Number);
  }
  void add(StringRef Text) { add(llvm::xxh3_64bits(Text)); }
  void add(const llvm::APInt &Number) { add(toString(Number, 16, false)); }

  void refer(const NamedDecl *Declared) {
    auto [Entry, IsNew] =
        Places.try_emplace(Declared->getCanonicalDecl(), Places.size());
    if (IsNew)
      Out.Declarations.push_back(Declared);
    add(Entry->second);
  }

  void addLocal(const Decl *Declared) {
    add(Locals.try_emplace(Declared, Locals.size()).first->second);
  }

  void add(QualType Written) {
    if (Written.isNull())
      return;
    QualType Canonical = Written.getCanonicalType();
    const Type *Plain = Canonical.getTypePtr();
    add(Canonical.getQualifiers().getAsOpaqueValue());
    add(Plain->getTypeClass());
    if (const TagDecl *Tag = Plain->getAsTagDecl()) {
      refer(Tag);
    } else if (const auto *Array = dyn_cast<ArrayType>(Plain)) {
      if (const auto *Sized = dyn_cast<ConstantArrayType>(Array))
        add(Sized->getZExtSize());
      add(Array->getElementType());
    } else if (const auto *Function = dyn_cast<FunctionProtoType>(Plain)) {
      add(Function->getReturnType());
      for (QualType Parameter : Function->getParamTypes())
        add(Parameter);
    } else if (!Plain->getPointeeType().isNull()) {
      add(Plain->getPointeeType());
    } else {
      add(Canonical.getAsString());
    }
  }

  void addClass(const CXXRecordDecl *Declared) {
    const CXXRecordDecl *Class = Declared->getDefinition();
    if (!Class || Class->isInvalidDecl())
      return;
    if (Class->isDynamicClass())
      Out.Found.refuse(Current.Where,
                       "'" + Current.Name + "' has virtual functions or bases",
                       "");
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
    add(Layout.getSize().getQuantity());
    add(Layout.getAlignment().getQuantity());
    for (const CXXBaseSpecifier &Base : Class->bases())
      add(Base.getType());
    for (const FieldDecl *Field : Class->fields()) {
      add(Field->getType());
      add(Layout.getFieldOffset(Field->getFieldIndex()));
      add(Field->isBitField() ? Field->getBitWidthValue() : 0);
    }
    if (const CXXDestructorDecl *Destructor = Class->getDestructor();
        Destructor && !Destructor->isTrivial() &&
        Destructor->hasAttr<CUDADeviceAttr>())
      refer(Destructor);
  }

  bool isImported(const FunctionDecl *Function, size_t Index) const {
    if (IsImported)
      return IsImported(Index);
    if (const FunctionDecl *Defined = Function->getDefinition())
      return Index != 0 && !isPlainFunction(Defined) &&
             !Defined->isImplicit() &&
             Context.GetGVALinkageForFunction(Defined) == GVA_StrongExternal;
    return !Function->isImplicit() && !Function->isDefaulted() &&
           !Context.getSourceManager().isInSystemHeader(
               Function->getCanonicalDecl()->getLocation());
  }

  void addFunction(const FunctionDecl *Declared, size_t Index) {
    add(Declared->getType());
    if (Index == 0 || isImported(Declared, Index))
      for (QualType Parameter : Declared->getType()
                                    .getCanonicalType()
                                    ->castAs<FunctionProtoType>()
                                    ->getParamTypes())
        Current.Parameters.push_back(
            Parameter.getAsString(Context.getPrintingPolicy()));
    if (isImported(Declared, Index)) {
      Current.LinkName = mangledName(Declared);
      Out.Found.LeavesCalleeBehind |= Declared->hasBody();
      return;
    }
    const auto *Method = dyn_cast<CXXMethodDecl>(Declared);
    if (Method)
      refer(Method->getParent());
    // Clang writes the body of a trivial member only if it comes to need one.
    if (Declared->isTrivial())
      return;
    const FunctionDecl *Function = Declared->getDefinition();
    if (!Function)
      return add(Method ? Current.Name : mangledName(Declared));
    Current.Where = whereIs(Function->getLocation());
    add(Function->hasAttr<NoInlineAttr>());
    for (const ParmVarDecl *Parameter : Function->parameters())
      addLocal(Parameter);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Start : Constructor->inits()) {
        addBinding(Start->getAnyMember());
        add(Start->getInit());
      }
    add(Function->getBody());
  }

  /// Each file may have one of its own, or has the same from a header.
  static bool isKnownByValue(const VarDecl *Variable) {
    return isConstant(Variable) && Variable->getAnyInitializer() &&
           (!Variable->isExternallyVisible() || Variable->isInline() ||
            !Variable->getDeclContext()->isFileContext() ||
            Variable->getTemplateSpecializationKind() != TSK_Undeclared);
  }

  void addGlobal(const VarDecl *Variable) {
    if (isKnownByValue(Variable)) {
      add(Variable->getType());
      add(Context.getDeclAlign(Variable).getQuantity());
      return add(Variable->getAnyInitializer());
    }
    add(Context.getBaseElementType(Variable->getType()));
    Current.LinkName = mangledName(Variable);
    if (Variable->isLocalVarDecl() || !Variable->isExternallyVisible() ||
        Variable->hasAttr<CUDASharedAttr>())
      Out.Found.refuse(Current.Where,
                       "a copy would have a '" + Current.Name + "' of its own",
                       "pass it as an argument");
  }

  void addBinding(const ValueDecl *Bound) {
    if (!Bound)
      return;
    const auto *Variable = dyn_cast<VarDecl>(Bound);
    if (const auto *Field = dyn_cast<FieldDecl>(Bound)) {
      refer(Field->getParent());
      add(Field->getFieldIndex());
    } else if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Bound)) {
      add(Enumerator->getInitVal());
    } else if (isa<FunctionDecl>(Bound) ||
               (Variable && !Variable->hasLocalStorage())) {
      refer(Bound);
    } else if (Variable || isa<BindingDecl>(Bound)) {
      addLocal(Bound);
    } else {
      refuseAsUnknown(Bound->getLocation());
    }
  }

  void addDeclaration(const VarDecl *Variable) {
    addBinding(Variable);
    if (!Variable->hasLocalStorage())
      return;
    add(Variable->getType());
    add(Context.getDeclAlign(Variable).getQuantity());
    add(Variable->getInit());
    if (const auto *Whole = dyn_cast<DecompositionDecl>(Variable))
      for (const BindingDecl *Part : Whole->bindings()) {
        if (const VarDecl *Holder = Part->getHoldingVar())
          addDeclaration(Holder);
        addLocal(Part);
        add(Part->getBinding());
      }
  }

  void addName(const DeclRefExpr *Name) {
    addBinding(Name->getDecl());
    const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
    bool IsCopied =
        Variable ? Variable->hasGlobalStorage() && isKnownByValue(Variable)
                 : isa<FunctionDecl>(Name->getDecl());
    if (IsCopied && !OnlyRead.contains(Name) && !Name->isNonOdrUse())
      Out.Found.Addressed = Name->getDecl()->getNameAsString();
  }

  void addAssembly(const GCCAsmStmt *Assembly) {
    add(Assembly->isVolatile());
    add(Assembly->getAsmString());
    for (unsigned Index = 0; Index < Assembly->getNumOutputs(); ++Index)
      add(Assembly->getOutputConstraint(Index));
    for (unsigned Index = 0; Index < Assembly->getNumInputs(); ++Index)
      add(Assembly->getInputConstraint(Index));
    for (unsigned Index = 0; Index < Assembly->getNumClobbers(); ++Index)
      add(Assembly->getClobber(Index));
  }

  void refuseAsUnknown(SourceLocation At) {
    Out.Found.refuse(whereIs(At),
                     "ksplit cannot check a copy of this part of '" +
                         Current.Name + "'",
                     "");
  }

  /// Adds all of \p Code if its children do not count, or are not all of it.
  bool addAsWhole(const Stmt *Code) {
    if (isPlainConstant(Code)) {
      if (auto Value = cast<Expr>(Code)->getIntegerConstantExpr(Context))
        add(*Value);
      else
        refuseAsUnknown(Code->getBeginLoc());
    } else if (const auto *List = dyn_cast<DeclStmt>(Code)) {
      for (const Decl *Item : List->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Item))
          addDeclaration(Variable);
    } else if (const auto *Lambda = dyn_cast<LambdaExpr>(Code)) {
      for (const LambdaCapture &Captured : Lambda->captures())
        addBinding(Captured.capturesVariable() ? Captured.getCapturedVar()
                                               : nullptr);
      for (const Expr *Value : Lambda->capture_inits())
        add(Value);
    } else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Code)) {
      add(Argument->getExpr());
    } else if (const auto *Start = dyn_cast<CXXDefaultInitExpr>(Code)) {
      add(Start->getExpr());
    } else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Code)) {
      add(Opaque->getSourceExpr());
    } else {
      return reportsAssertion(Code);
    }
    return true;
  }

  void addDetails(const Stmt *Code) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(Code)) {
      addName(Name);
    } else if (const auto *Member = dyn_cast<MemberExpr>(Code)) {
      addBinding(Member->getMemberDecl());
    } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Code)) {
      refer(Construction->getConstructor());
      add(Construction->requiresZeroInitialization());
    } else if (const auto *Cast = dyn_cast<CastExpr>(Code)) {
      add(Cast->getCastKind());
      for (const CXXBaseSpecifier *Base : Cast->path())
        add(Base->getType());
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Code)) {
      add(Unary->getOpcode());
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(Code)) {
      add(Binary->getOpcode());
    } else if (const auto *Real = dyn_cast<FloatingLiteral>(Code)) {
      add(Real->getValue().bitcastToAPInt());
    } else if (const auto *Letters = dyn_cast<StringLiteral>(Code)) {
      add(Letters->getBytes());
    } else if (const auto *List = dyn_cast<InitListExpr>(Code)) {
      add(List->getArrayFiller());
      addBinding(List->getInitializedFieldInUnion());
    } else if (const auto *Label = dyn_cast<LabelStmt>(Code)) {
      addLocal(Label->getDecl());
    } else if (const auto *Jump = dyn_cast<GotoStmt>(Code)) {
      addLocal(Jump->getLabel());
    } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Code)) {
      addAssembly(Assembly);
    } else if (!isOnlyShape(Code)) {
      refuseAsUnknown(Code->getBeginLoc());
    }
  }

  void add(const Stmt *Code) {
    add(Code ? Code->getStmtClass() : Stmt::NoStmtClass);
    if (!Code)
      return;
    if (const auto *Value = dyn_cast<Expr>(Code)) {
      add(Value->getType());
      add(Value->getValueKind());
    }
    OnlyRead.insert(readBy(Code));
    Out.Found.ShowsAddresses |= showsAddress(Code);
    if (addAsWhole(Code))
      return;
    addDetails(Code);
    add(llvm::range_size(Code->children()));
    for (const Stmt *Child : Code->children())
      add(Child);
  }

  const ASTContext &Context;
  llvm::function_ref<bool(size_t)> IsImported;
  Meaning Out;
  model::Entity Current;
  llvm::DenseMap<const Decl *, size_t> Places;
  llvm::DenseMap<const Decl *, size_t> Locals;
  llvm::DenseSet<const Expr *> OnlyRead;
};

} // namespace

Meaning meaningOf(const FunctionDecl *Function,
                  llvm::function_ref<bool(size_t)> IsImported) {
  return Describer(Function, IsImported).run();
}

bool isPlainFunction(const FunctionDecl *Function) {
  return !isa<CXXMethodDecl>(Function) && Function->getIdentifier() &&
         !Function->getFriendObjectKind() &&
         Function->getTemplatedKind() == FunctionDecl::TK_NonTemplate;
}

} // namespace ksplit::frontend
