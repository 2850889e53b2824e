// Variables and their declarations.
#include "frontend/lower/Lowering.h"
#include "clang/AST/Attr.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Storage;

static bool isAllZero(const Expr *Value, const ASTContext &Context) {
  if (const auto *List = dyn_cast<InitListExpr>(Value))
    return llvm::all_of(List->inits(), [&](const Expr *Each) {
      return isAllZero(Each, Context);
    });
  if (const auto *Letters = dyn_cast<StringLiteral>(Value))
    return Letters->getLength() == 0;
  Expr::EvalResult Folded;
  return isa<ImplicitValueInitExpr>(Value) ||
         (!Value->isValueDependent() &&
          Value->EvaluateAsRValue(Folded, Context) && !Folded.HasSideEffects &&
          (Folded.Val.isInt() ? Folded.Val.getInt().isZero()
           : Folded.Val.isLValue()
               ? Folded.Val.isNullPointer()
               : Folded.Val.isFloat() && Folded.Val.getFloat().isPosZero()));
}

static model::Initial initialValueOf(const VarDecl *Variable) {
  const Expr *Value = Variable->getInit();
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Value);
  if (!Value ||
      (Made && Made->getNumArgs() == 0 && Made->getConstructor()->isTrivial() &&
       !Made->requiresZeroInitialization()))
    return model::Initial::Undefined;
  return Variable->getType()->getBaseElementTypeUnsafe()->isScalarType() &&
                 isAllZero(Value, Variable->getASTContext())
             ? model::Initial::Zero
             : model::Initial::Other;
}

static bool isConstant(const VarDecl *Variable) {
  const ASTContext &Context = Variable->getASTContext();
  QualType Type = Variable->getType();
  if (isa<ParmVarDecl>(Variable) || Type->isReferenceType() ||
      !Type.isConstantStorage(Context, true, false))
    return false;
  return Variable->hasGlobalStorage() ||
         (Variable->hasInit() && !Variable->getInit()->isValueDependent() &&
          Variable->evaluateValue());
}

model::VariableId Lowering::addVariable(QualType Type, StringRef Name,
                                        Storage Kind, SourceLocation At,
                                        const Activation &Owner) {
  VariableId Id = Out->Variables.size();
  model::Variable Made;
  Made.Name = Name;
  Made.Kind = Kind;
  Made.Size = sizeOf(Context, Type);
  Made.IsReference = Type->isReferenceType();
  Made.IsVolatile = Context.getBaseElementType(Type).isVolatileQualified();
  Made.IsConst = Context.getBaseElementType(Type).isConstQualified();
  if (const CXXRecordDecl *Class =
          Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      Class && Class->hasDefinition()) {
    Made.HasConstructor =
        !Class->hasTrivialDefaultConstructor() || !Class->isAggregate() ||
        Class->hasUninitializedReferenceMember() ||
        llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
          return Field->getType().isConstQualified();
        });
    Made.IsPolymorphic = Class->isDynamicClass();
  }

  bool IsPrinted = Owner.HasText && !Name.empty();
  if (At.isValid() && !Name.empty())
    Made.Where = locate(Text.sources(), At);
  if (IsPrinted) {
    Qualifiers Dropped;
    Made.Declarator = Owner.Names.declare(Type, Name);
    Made.Type = Owner.Names.declare(
        Made.IsReference ? Type.getNonReferenceType()
                         : Context.getUnqualifiedArrayType(Type, Dropped));
  }
  Made.FirstPlace = Out->Places.size();
  if (Kind == Storage::Local || Kind == Storage::Parameter)
    for (model::Place &Each :
         placesOf(Context, Type, IsPrinted ? &Owner.Names : nullptr,
                  Padded.showsPadding(Type))) {
      Each.Owner = Id;
      Out->Places.push_back(std::move(Each));
    }
  Made.EndPlace = Out->Places.size();
  Out->Variables.push_back(std::move(Made));
  return Id;
}

model::VariableId Lowering::addTemporary(QualType Type) {
  return addVariable(Type, "", Storage::Local, {}, *Current);
}

model::VariableId Lowering::addName(StringRef Name) {
  VariableId Id =
      addVariable(Context.CharTy, Name, Storage::Name, {}, *Current);
  Current->Scopes.back()[Name.str()] = Id;
  return Id;
}

bool Lowering::isNamedByDecltype(const Decl *Variable, const Activation &In) {
  if (!In.HasText)
    return false;
  auto [Known, IsNew] = Decltypes.try_emplace(In.Function);
  if (IsNew)
    Known->second = namedByDecltype(In.Function->getBody());
  return Known->second.contains(Variable);
}

/// A stage declares these as references, to storage that it has made.
void Lowering::noteDecltype(const VarDecl *Declared, VariableId Id,
                            const Activation &In) {
  model::Variable &Made = Out->Variables[Id];
  if (!isNamedByDecltype(Declared, In))
    return;
  Made.IsOnlySubscripted = false;
  Made.NeedsItsDeclaration |=
      Made.IsReference != Declared->getType()->isReferenceType() ||
      Made.Kind == Storage::Shared ||
      (!Made.IsReference && (Made.IsConst || Made.HasConstructor));
}

/// Each declaration of a static or shared variable is a variable of its own,
/// for its name, and the same object as the first.
model::VariableId Lowering::globalVariable(const VarDecl *Global) {
  bool IsScoped = Global->isLocalVarDecl();
  auto Known = Statics.find(Global->getCanonicalDecl());
  if (Known != Statics.end() && !IsScoped)
    return Known->second;
  Storage Kind = Storage::Global;
  if (Global->hasAttr<CUDASharedAttr>())
    Kind = Storage::Shared;
  else if (Global->hasAttr<CUDAConstantAttr>() || isConstant(Global))
    Kind = Storage::Constant;
  VariableId Id = addVariable(Global->getType(), Global->getName(), Kind,
                              Global->getLocation(), *Current);
  model::Variable &Made = Out->Variables[Id];
  Made.IsScoped = IsScoped;
  Made.LinkName = linkNameOf(Global);
  if (!IsScoped &&
      TypeNames(KernelFunction, Hidden,
                Text.sources().getExpansionLoc(KernelFunction->getEndLoc()))
          .isVisible(Global) &&
      !isa<VarTemplateSpecializationDecl>(Global))
    Made.Symbol = Current->Names.qualifiedName(Global);
  if (Kind == Storage::Global)
    Made.Holds = elementOf(Global->getASTContext(), Global->getType());
  if (Kind == Storage::Shared && Global->hasExternalStorage()) {
    if (Context.getLangOpts().GPURelocatableDeviceCode &&
        !Global->getType()->isIncompleteArrayType())
      refuseKernel(problem(
          Global->getLocation(), Problem::Unsupported,
          "ksplit cannot follow shared memory that another file defines",
          "define it in this file"));
    Made.IsExtern = true;
    Made.SameAs = DynamicShared;
    DynamicShared = std::min(DynamicShared, Id);
  } else if (Known != Statics.end()) {
    Made.SameAs = Known->second;
  }
  Statics.try_emplace(Global->getCanonicalDecl(), Id);
  return Id;
}

model::Expression Lowering::storedAddress(VariableId Variable) {
  Current->Mentions.push_back(Variable);
  if (!Out->Variables[Variable].IsReference)
    return addressOf(Variable);
  return makeOf(Operation::Load, PointerSize, addressOf(Variable));
}

model::Expression Lowering::variableAddress(const ValueDecl *Named) {
  if (const auto *Part = dyn_cast<BindingDecl>(Named);
      Part && Part->getBinding())
    return address(Part->getBinding());
  if (auto Local = Current->Variables.find(Named);
      Local != Current->Variables.end())
    return storedAddress(Local->second);

  if (const auto *Method = dyn_cast<CXXMethodDecl>(Current->Function);
      Method && Method->getParent()->isLambda() &&
      Current->Self != model::None) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
    FieldDecl *This = nullptr;
    Method->getParent()->getCaptureFields(Captures, This);
    if (const FieldDecl *Field = Captures.lookup(Named)) {
      Expression At = offsetBy(storedAddress(Current->Self), offsetOf(Field));
      return Field->getType()->isReferenceType()
                 ? makeOf(Operation::Load, PointerSize, std::move(At))
                 : At;
    }
  }
  const auto *Variable = dyn_cast<VarDecl>(Named);
  if (Variable && !Variable->getType()->isReferenceType() &&
      (Variable->hasGlobalStorage() || isConstant(Variable)))
    return addressOf(globalVariable(Variable));
  if (Variable && Variable->hasGlobalStorage() && Variable->getAnyInitializer())
    return address(Variable->getAnyInitializer());
  if (isa<FunctionDecl>(Named))
    return make(Operation::Constant);
  return unsupported(Current->Function->getLocation(),
                     "this function's use of '" + Named->getNameAsString() +
                         "'");
}

model::Expression Lowering::thisPointer(const Expr *Source) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Current->Function);
  const CXXRecordDecl *Class = Source->getType()->getPointeeCXXRecordDecl();
  bool HasSelf = Method && Current->Self != model::None;
  if (Current->Aggregate && Class == Current->AggregateClass &&
      !(HasSelf && Method->getParent() == Class))
    return *Current->Aggregate;
  if (!HasSelf)
    return unsupported(Source->getExprLoc(), "this use of 'this'");
  Expression Self = storedAddress(Current->Self);
  if (!Method->getParent()->isLambda())
    return Self;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
  FieldDecl *This = nullptr;
  Method->getParent()->getCaptureFields(Captures, This);
  if (!This)
    return unsupported(Source->getExprLoc(), "this use of 'this'");
  Self = offsetBy(std::move(Self), offsetOf(This));
  return This->getType()->isPointerType()
             ? makeOf(Operation::Load, PointerSize, std::move(Self))
             : Self;
}

model::Expression Lowering::define(VariableId Variable, QualType Type,
                                   const Expr *Initializer) {
  Expression Start = make(Operation::Declare);
  Start.Id = Variable;
  if (!Initializer)
    return Start;
  return makeOf(Operation::Sequence, 0, std::move(Start),
                initialize(addressOf(Variable), Type, Initializer));
}

/// A declaration of anything but a variable.
model::Statement Lowering::lowerNames(const Decl *Declared) {
  Statement Made = start(model::Shape::Code, Declared->getBeginLoc(), {});
  auto Add = [&](const Decl *Each) {
    const auto *Named = dyn_cast<NamedDecl>(Each);
    if (Named && Named->getIdentifier())
      Made.Declares.push_back(addName(Named->getName()));
  };
  Add(Declared);
  Made.IsAlwaysKept =
      isa<TagDecl>(Declared) ||
      (Made.Declares.empty() && !isa<StaticAssertDecl>(Declared));
  if (const auto *Values = dyn_cast<EnumDecl>(Declared);
      Values && !Values->isScoped())
    llvm::for_each(Values->enumerators(), Add);
  if (const auto *Class = dyn_cast<RecordDecl>(Declared);
      Class && Class->isAnonymousStructOrUnion())
    llvm::for_each(Class->fields(), Add);
  if (const auto *Using = dyn_cast<UsingEnumDecl>(Declared))
    llvm::for_each(Using->shadows(), Add);
  return Made;
}

model::Statement Lowering::lowerDeclaration(const Decl *Declared,
                                            StringRef Name) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (!Variable)
    return lowerNames(Declared);

  Statement Made = start(model::Shape::Code, Declared->getBeginLoc(), {});
  QualType Type = Variable->getType();
  const Expr *Initializer = Variable->getInit();
  if (Variable->isInvalidDecl() || Type->isVariablyModifiedType() ||
      Variable->hasAttr<CleanupAttr>()) {
    Made.Code = unsupported(Variable->getLocation(), "this declaration");
    return Made;
  }
  bool IsObject = Variable->hasLocalStorage() && !isConstant(Variable);
  if (const Expr *Temporary = boundTemporary(Type, Initializer)) {
    Type = Type.getNonReferenceType();
    Initializer = Temporary;
  }
  if (Name.empty())
    Name = Variable->getName();
  VariableId Id = IsObject ? addVariable(Type, Name, Storage::Local,
                                         Variable->getLocation(), *Current)
                           : globalVariable(Variable);
  if (Out->Variables[Id].Kind == Storage::Global && Variable->isStaticLocal())
    refuseText(problem(Variable->getLocation(), Problem::StaticLocal,
                       "each stage would have its own copy of the static "
                       "variable '" +
                           Variable->getName() + "'",
                       "declare it __device__ at namespace scope"));
  Out->Variables[Id].ExtraAlignment = Variable->getMaxAlignment() / 8;
  Current->Variables[Variable] = Id;
  Current->Scopes.back()[Name.str()] = Id;
  Made.Declares.push_back(Id);
  if (IsObject) {
    Out->Variables[Id].Starts = initialValueOf(Variable);
    Out->Variables[Id].IsOnlySubscripted =
        Out->Variables[Id].Size >= model::LeastMovedBytes &&
        isOnlySubscripted(Variable, Current->Function->getBody());
    // The result of an expanded call is a variable, and no longer a value.
    const AutoType *Deduced = Variable->getType()->getContainedAutoType();
    llvm::SaveAndRestore Enter(
        Current->Within.Trap,
        Deduced &&
                (Deduced->isDecltypeAuto() ||
                 Variable->getType()->isRValueReferenceType()) &&
                isNamedByDecltype(Variable, *Current)
            ? "what a decltype takes its type from"
            : Current->Within.Trap);
    Made.Code = define(Id, Type, Initializer);
  } else if (Current->HasText && Out->Variables[Id].Kind == Storage::Shared) {
    Out->Variables[Id].NeedsItsDeclaration =
        isNamedWithoutReference(Variable, Current->Function->getBody());
  }
  noteDecltype(Variable, Id, *Current);

  if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (const BindingDecl *Part : Parts->bindings()) {
      Current->Scopes.back()[Part->getNameAsString()] = Id;
      if (const VarDecl *Holder = Part->getHoldingVar()) {
        Statement Held = lowerDeclaration(Holder);
        Made.Code = makeOf(Operation::Sequence, 0, std::move(Made.Code),
                           std::move(Held.Code));
        for (VariableId Each : Held.Declares)
          Out->Variables[Each].Name = Out->Variables[Each].Declarator = "";
        Current->Scopes.back()[Part->getNameAsString()] = Id;
      }
    }
  return Made;
}

model::Statement Lowering::lowerDeclarations(const DeclStmt *Declarations,
                                             Span Source) {
  auto LowerAll = [&](ArrayRef<const Decl *> Declared, Span Written,
                      StringRef Prefix, StringRef Suffix) {
    std::vector<VariableId> Declares;
    bool IsAlwaysKept = false;
    Statement Made = lowerCode(
        Declared.front()->getBeginLoc(), Written,
        [&] {
          Expression All = make(Operation::Sequence);
          for (const Decl *Each : Declared) {
            // A later initializer may use an earlier variable.
            llvm::SaveAndRestore Enter(Current->Within.Trap,
                                       Declares.empty()
                                           ? Current->Within.Trap
                                           : "in a list of declarations");
            Statement Part = lowerDeclaration(Each);
            llvm::append_range(Declares, Part.Declares);
            IsAlwaysKept |= Part.IsAlwaysKept;
            All.Operands.push_back(std::move(Part.Code));
          }
          return All.Operands.size() == 1 ? std::move(All.Operands.front())
                                          : All;
        },
        Prefix, Suffix);
    Made.Declares = std::move(Declares);
    Made.IsAlwaysKept = IsAlwaysKept;
    return Made;
  };

  // `double a = 0, b = 0;` becomes one statement for each, if they have text.
  std::vector<const Decl *> All(Declarations->decl_begin(),
                                Declarations->decl_end());
  auto IsSeparable = [&](const Decl *Each) {
    const auto *Variable = dyn_cast<VarDecl>(Each);
    return Variable && Variable->hasLocalStorage() && !Variable->hasAttrs() &&
           Variable->getLocation().isFileID() && Variable->getIdentifier() &&
           Text.outerSpan({Variable->getLocation(), Variable->getEndLoc()}) &&
           !Current->Names.declare(Variable->getType()).empty() &&
           !Variable->getType()->isFunctionPointerType() &&
           !(Variable->getType()->isPointerOrReferenceType() &&
             Variable->getType()->getPointeeType()->isArrayType());
  };
  // So does the class of `struct Pair { ... } pair;`.
  const auto *Tag = dyn_cast<TagDecl>(All.front());
  Span Definition = Tag && Tag->getIdentifier() && !Tag->hasAttrs() &&
                            Tag->isThisDeclarationADefinition()
                        ? Text.exactSpan(Tag->getSourceRange())
                        : Span();
  ArrayRef<const Decl *> Variables =
      ArrayRef(All).drop_front(Definition ? 1 : 0);
  if (All.size() == 1 || !Source || !llvm::all_of(Variables, IsSeparable))
    return LowerAll(All, Source, "", "");

  Statement Group =
      start(model::Shape::Block, Declarations->getBeginLoc(), Source);
  Group.IsScope = false;
  if (Definition)
    Group.Children.push_back(LowerAll(All.front(), Definition, "", ";"));
  for (const Decl *Each : Variables) {
    const auto *Variable = cast<VarDecl>(Each);
    Span FromName =
        Text.outerSpan({Variable->getLocation(), Variable->getEndLoc()});
    // Clang ends `x(1)` before its parenthesis, unless it calls a constructor.
    int Depth = 0;
    for (const SourceText::Token &Next :
         Text.tokens({FromName.File, FromName.Begin, Source.End})) {
      if (Next.Begin >= FromName.End && Depth == 0)
        break;
      Depth += (Next.Kind == tok::l_paren) - (Next.Kind == tok::r_paren);
      FromName.End = std::max(FromName.End, Next.End);
    }
    // The text from the name on has the array bounds; an alias does not.
    QualType Type = Variable->getType();
    for (TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
         Written.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
         Written = Written.getUnqualifiedLoc().getNextTypeLoc())
      Type = Context.getAsArrayType(Type)->getElementType();
    std::string Prefix = Variable->isConstexpr() ? "constexpr " : "";
    Prefix += StringRef(Current->Names.declare(Type, "@")).split('@').first;
    Group.Children.push_back(LowerAll(Each, FromName, Prefix, ";"));
    Group.Children.back().Where = Group.Where;
  }
  return Group;
}

model::Expression Lowering::destroy(const Expression &Object, QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  Expression All = make(Operation::Sequence);
  if (!destructionMatters(Type))
    return All;
  // One call stands for those on all elements of an array.
  Expression Any = Type->isArrayType() ? makeOf(Operation::Offset, 0, Object,
                                                make(Operation::Reduce))
                                       : Object;
  const CXXDestructorDecl *Destructor = Class->getDestructor();
  if (Destructor && Destructor->isUserProvided())
    All.Operands.push_back(inlineCall(
        Destructor,
        {{nullptr, "",
          Context.getLValueReferenceType(Context.getCanonicalTagType(Class)),
          nullptr, Any}},
        nullptr));
  for (const FieldDecl *Field : Class->fields())
    All.Operands.push_back(
        destroy(offsetBy(Any, offsetOf(Field)), Field->getType()));
  for (const CXXBaseSpecifier &Base : Class->bases())
    All.Operands.push_back(
        destroy(makeOf(Operation::Offset, 0, Any, make(Operation::Reduce)),
                Base.getType()));
  // It runs later than it stands here, so it must not seem to kill anything.
  return makeOf(Operation::Choice, 0, make(Operation::Reduce), std::move(All),
                make(Operation::Constant));
}

} // namespace ksplit::frontend
