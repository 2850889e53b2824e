// Calls: each gets its own copy of the callee, ready to be expanded in place.
#include "frontend/inline/Copying.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Lowering.h"
#include "model/Limits.h"
#include "clang/AST/RecordLayout.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

model::Expression Lowering::call(const CallExpr *Source) {
  if (isa<CUDAKernelCallExpr>(Source)) {
    Expression Launch = make(Operation::Intrinsic);
    Launch.Does = model::DeviceLaunch;
    return Launch;
  }
  if (isa<CXXPseudoDestructorExpr>(Source->getCallee()->IgnoreParens()))
    return make(Operation::Constant);
  const FunctionDecl *Callee = calleeOf(Source, Context);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const auto *MemberCall = dyn_cast<CXXMemberCallExpr>(Source);
  ArrayRef<const Expr *> Arguments(Source->getArgs(), Source->getNumArgs());
  const Expr *Object = nullptr;
  if (MemberCall)
    Object = MemberCall->getImplicitObjectArgument();
  else if (Method && isa<CXXOperatorCallExpr>(Source))
    Object = Arguments.consume_front();
  if (Method && Method->isVirtual()) {
    const auto *Named =
        dyn_cast<MemberExpr>(Source->getCallee()->IgnoreParens());
    if (!Named || !Named->hasQualifier())
      Callee = Method = Method->getDevirtualizedMethod(Object, false);
  }
  if (!Callee)
    return unknown(Source->getExprLoc(), "an indirect call");

  if (Source->isPRValue() && Callee->isConstexpr() &&
      Source->getType()->isArithmeticType() && Source->isEvaluatable(Context))
    return constant(Source);
  if (std::optional<Expression> Known = intrinsicCall(Source, Callee))
    return std::move(*Known);
  if (Method && Object && Method->isTrivial()) {
    Expression Target =
        Object->getType()->isPointerType() ? value(Object) : address(Object);
    if (Arguments.empty())
      return Target;
    // A base's tail padding may hold members of the derived class.
    uint64_t Size =
        Method->getParent()->isEmpty()
            ? 0
            : Context.getTypeInfoDataSizeInChars(Arguments[0]->getType())
                  .Width.getQuantity();
    if (!Size)
      return makeOf(Operation::Sequence, 0, evaluate(Arguments[0]),
                    std::move(Target));
    Expression Pointer = addressOf(addTemporary(Context.VoidPtrTy));
    Expression Value = load(Arguments[0]);
    if (Value.Op == Operation::Load)
      Value.Size = Size;
    Expression Loaded = makeOf(Operation::Load, PointerSize, Pointer);
    return makeOf(
        Operation::Sequence, 0,
        makeOf(Operation::Store, PointerSize, Pointer, std::move(Target)),
        makeOf(Operation::Store, Size, Loaded, std::move(Value)), Loaded);
  }

  std::vector<Binding> Bindings;
  if (Object && Method->isInstance())
    Bindings.push_back({nullptr, "",
                        Context.getLValueReferenceType(
                            Method->getFunctionObjectParameterType()),
                        Object});
  const FunctionDecl *Definition = Callee->getDefinition();
  for (auto [Parameter, Argument] :
       llvm::zip((Definition ? Definition : Callee)->parameters(), Arguments))
    Bindings.push_back({Parameter, Parameter->getNameAsString(),
                        Parameter->getType(), Argument});
  const Expr *Discarded = discardedObject(Source, Context);
  if (!Discarded)
    return inlineCall(Callee, std::move(Bindings), Source);
  Expression First = evaluate(Discarded);
  return makeOf(Operation::Sequence, 0, std::move(First),
                inlineCall(Callee, std::move(Bindings), Source));
}

model::Expression Lowering::construct(const Expression &Object,
                                      const CXXConstructExpr *Source) {
  const CXXConstructorDecl *Constructor = Source->getConstructor();
  QualType Type = Source->getType();
  uint64_t Size = sizeOf(Context, Type);
  if (Constructor->getParent()->isEmpty() && Constructor->isTrivial())
    return Source->getNumArgs() ? evaluate(Source->getArg(0))
                                : make(Operation::Sequence);
  if (Constructor->isTrivial() && Source->getNumArgs() == 1)
    return makeOf(Operation::Store, Size, Object, load(Source->getArg(0)));

  Expression All = make(Operation::Sequence);
  if (Source->requiresZeroInitialization())
    All.Operands.push_back(
        makeOf(Operation::Store, Size, Object, make(Operation::Constant)));
  if (Constructor->isTrivial())
    return All;
  // One call stands for those on all elements of an array.
  std::vector<Binding> Bindings = {
      {nullptr, "",
       Context.getLValueReferenceType(Context.getBaseElementType(Type)),
       nullptr,
       Type->isArrayType()
           ? makeOf(Operation::Offset, 0, Object, make(Operation::Reduce))
           : Object}};
  const FunctionDecl *Definition = Constructor->getDefinition();
  for (auto [Parameter, Argument] :
       llvm::zip((Definition ? Definition : Constructor)->parameters(),
                 Source->arguments()))
    Bindings.push_back({Parameter, Parameter->getNameAsString(),
                        Parameter->getType(), Argument});
  All.Operands.push_back(inlineCall(Constructor, std::move(Bindings), Source));
  return All;
}

std::optional<Diagnostic> Lowering::placeInText(const FunctionDecl *Callee,
                                                const Expr *Source,
                                                ArrayRef<Binding> Bindings,
                                                model::Call &Made) {
  const SourceManager &Sources = Text.sources();
  SourceLocation At = Source ? Source->getExprLoc() : Callee->getLocation();
  if (!Current->HasText || Sources.isInSystemHeader(Callee->getLocation()))
    return Diagnostic{{},
                      Problem::Callee,
                      "the cut is in code that a library calls",
                      "cut in the caller instead"};
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    return problem(At, Problem::Callee,
                   "'" + Made.Callee + "' cannot be expanded here: " + Why,
                   Remedy);
  };
  const auto *Body = dyn_cast<CompoundStmt>(Callee->getBody());
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  if (!isa_and_nonnull<CallExpr>(Source) || Callee->isImplicit() ||
      (Method && Method->getParent()->isLambda()))
    return Refuse("it is a constructor, a destructor or a lambda",
                  "move its work into a named function");
  if (!Body || Body->getLBracLoc().isMacroID() ||
      Body->getRBracLoc().isMacroID())
    return Refuse("a macro writes it", "write the function out");
  if (Callee->isVariadic() || destructionMatters(Callee->getReturnType()) ||
      llvm::any_of(Bindings, [](const Binding &Each) {
        return destructionMatters(Each.Type) ||
               (boundTemporary(Each.Type, Each.Argument) &&
                destructionMatters(Each.Type.getNonReferenceType()));
      }))
    return Refuse("a parameter or its result has a destructor",
                  "cut in the caller instead");
  if (!copiesPlainly(Callee->getReturnType()))
    return Refuse("its result would be copied once more, by a constructor "
                  "that may do more or less than copy each member",
                  "default that constructor, or cut in the caller");
  if (discardedObject(cast<CallExpr>(Source), Context))
    return Refuse("it is static, and called on an object that is computed",
                  "call it by the name of its class");
  const Host &Within = Current->Within;
  const char *Remedy = "give the call a statement of its own";
  if (Within.Trap)
    return Refuse(Twine("the call is ") + Within.Trap, Remedy);
  Span Written = Text.exactSpan(Source->getSourceRange());
  bool IsWritten = Within.Source && Written &&
                   Within.Source.contains(Written) &&
                   !Sources.isMacroArgExpansion(At);
  for (const Binding &Each : Bindings)
    if (!isOmitted(Each.Argument))
      IsWritten &= isImplicitThis(Each.Argument) ||
                   Text.exactSpan(Each.Argument->getSourceRange());
    else if (omittedText(Each.Argument).empty())
      return Refuse("the default argument for '" + Each.Name + "' is computed",
                    "write that argument in the call");
  if (!IsWritten)
    return Refuse("the call is in a macro or a loop's header", Remedy);
  std::optional<unsigned> Anchor = anchorFor(Callee);
  if (!Anchor)
    return Refuse("it is defined after the kernel, in another file or scope",
                  "define it before the kernel");
  Made.EarliestAnchor = *Anchor;
  placeAt(Written, Made);
  return std::nullopt;
}

void Lowering::placeAt(Span Written, model::Call &Made) {
  const Host &Within = Current->Within;
  Made.TextOffset =
      Within.PrefixLength +
      Text.text({Written.File, Within.Source.Begin, Written.Begin},
                Current->Changes)
          .size();
  Made.TextLength = Text.text(Written, Current->Changes).size();
}

void Lowering::lowerCalleeBody(Statement &Body) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Current->Function))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      Body.Children.push_back(lowerCode(Each->getSourceLocation(), {}, [&] {
        int64_t Offset = 0;
        QualType Type = Each->getInit()->getType();
        if (const FieldDecl *Field = Each->getAnyMember()) {
          Type = Field->getType();
          Offset = static_cast<int64_t>(
              (Each->getIndirectMember()
                   ? Context.getFieldOffset(Each->getIndirectMember())
                   : Context.getFieldOffset(Field)) /
              8);
        } else if (Each->isBaseInitializer() && !Each->isBaseVirtual()) {
          Offset = Context.getASTRecordLayout(Constructor->getParent())
                       .getBaseClassOffset(
                           Each->getBaseClass()->getAsCXXRecordDecl())
                       .getQuantity();
        }
        return initialize(offsetBy(storedAddress(Current->Self), Offset), Type,
                          Each->getInit());
      }));
  if (const auto *Braces =
          dyn_cast<CompoundStmt>(Current->Function->getBody())) {
    Statement Own = lowerBlock(Braces);
    Body.Where = Own.Where;
    Body.LastLine = Own.LastLine;
    std::ranges::move(Own.Children, std::back_inserter(Body.Children));
  }
}

model::VariableId Lowering::addResult(const Activation &Owner, QualType Type,
                                      StringRef Name, SourceLocation At) {
  if (Type->isVoidType())
    return model::None;
  VariableId Id =
      addVariable(Type->isReferenceType()
                      ? Context.getPointerType(Type.getNonReferenceType())
                      : Type.getUnqualifiedType(),
                  Name, model::Storage::Local, At, Owner);
  Out->Variables[Id].IsResult = true;
  return Id;
}

std::string Lowering::resultText(const Expr *Source, QualType Type,
                                 const std::string &Name) const {
  if (Type->isLValueReferenceType())
    return "(*" + Name + ")";
  // An rvalue must stay one, or another overload could be chosen.
  return Type->isReferenceType() ? "ksplit::move(*" + Name + ")"
         : Type->isArithmeticType() && !BoundToReferences.contains(Source)
             ? Name
             : "ksplit::move(" + Name + ")";
}

model::Expression Lowering::finishCall(model::Call Made, Expression Arguments) {
  Expression All = std::move(Arguments);
  All.Operands.push_back(make(Operation::Call));
  All.Operands.back().Id = Out->Calls.size();
  if (Made.Result != model::None)
    All.Operands.push_back(makeOf(Operation::Load,
                                  Out->Variables[Made.Result].Size,
                                  addressOf(Made.Result)));
  Out->Calls.push_back(std::move(Made));
  return All;
}

model::Expression Lowering::inlineCall(const FunctionDecl *Declared,
                                       std::vector<Binding> Bindings,
                                       const Expr *Source) {
  SourceLocation At = Source ? Source->getExprLoc() : Declared->getLocation();
  std::string Name = Declared->getNameAsString();
  const FunctionDecl *Callee = nullptr;
  if (!Declared->getBody(Callee))
    return importCall(Declared, Bindings, At);
  for (const Activation *Outer = Current; Outer; Outer = Outer->Caller)
    if (Outer->Function == Callee) {
      refuseKernel(model::recursionOf(Name, locate(Text.sources(), At)));
      return unknown(At, Name);
    }
  if (exceedsLimits(At))
    return {};

  model::Call Made;
  Made.Callee = Name;
  Made.IsNeverInlined = Callee->hasAttr<NoInlineAttr>();
  Made.Obstacle = placeInText(Callee, Source, Bindings, Made);
  bool MaySummarize = Graph.deservesSummary(Callee) &&
                      llvm::all_of(Summaries[Callee], [](const auto &Entry) {
                        return Entry.second.has_value();
                      });
  if (!Made.Obstacle && MaySummarize && Graph.hasTooManyPaths(Callee))
    Made.Obstacle = problem(At, Problem::Limit,
                            "'" + Name + "' cannot be expanded: more than " +
                                Twine(CallGraph::MostPathsToCut) +
                                " paths of calls lead to it",
                            "cut in a caller, or call it in a loop");
  MaySummarize &= Made.Obstacle.has_value();
  SourceLocation Point = AnchorPoints.empty()
                             ? KernelFunction->getEndLoc()
                             : AnchorPoints[Made.EarliestAnchor];
  Activation Entered{Callee, TypeNames(KernelFunction, Hidden, Point), Current,
                     At, Current->Depth + 1};
  Entered.HasText = !Made.Obstacle;
  Entered.Scopes.emplace_back();
  Made.Body = start(model::Shape::Block, Callee->getBeginLoc(), {});
  Entered.Body = Made.Body.Id;

  QualType Returned = Callee->getReturnType();
  if (!Returned->isVoidType()) {
    std::string Result =
        !Entered.HasText
            ? ""
            : model::freshName(*Out,
                               (Callee->getIdentifier() ? Name : "operator") +
                                   "_result",
                               TakenNames);
    Made.Result = Entered.Result = addResult(Entered, Returned, Result, At);
    Made.ResultText = resultText(Source, Returned, Result);
    // The text of such a call ends with the arrow.
    if (Source && operandOfArrow(Source))
      Made.ResultText += "->";
    if (Entered.HasText && Out->Variables[Made.Result].Declarator.empty())
      Entered.Obstacle =
          problem(At, Problem::Callee,
                  "the type that '" + Name + "' returns has no name here",
                  "cut in the caller instead");
  }

  // Calls in the arguments of a callee that stays a call can still be expanded.
  for (const Binding &Each : Bindings)
    if (const Expr *Temporary = boundTemporary(Each.Type, Each.Argument);
        Temporary && !Entered.HasText)
      BoundToReferences.insert(unwrap(Temporary));
  Expression All = make(Operation::Sequence);
  Made.FirstLocal = Out->Variables.size();
  bindParameters(Bindings, Entered, Made.Body);
  std::vector<VariableId> Parameters;
  std::vector<bool> AreReferences;
  if (!Entered.HasText) {
    for (Statement &Each : Made.Body.Children) {
      All.Operands.push_back(std::move(Each.Code));
      Parameters.push_back(Each.Declares.front());
      AreReferences.push_back(Out->Variables[Parameters.back()].IsReference);
    }
    Made.Body.Children.clear();
    Made.FirstLocal = Out->Variables.size();
  }
  if (MaySummarize && Summaries[Callee].contains(AreReferences)) {
    const CallSummary &Summary = *Summaries[Callee][AreReferences];
    Made.SummaryOf = Summary.copy();
    Made.Body.Where = {};
    Made.Body.Children.push_back(start(model::Shape::Code, {}, {}));
    Made.Body.Children.back().Code =
        Summary.codeFor(Parameters, Made.Result,
                        [&] { return addTemporary(Context.VoidPtrTy); });
    MaySummarize = false;
  } else {
    llvm::SaveAndRestore Enter(Current, &Entered);
    examineFunction(Entered, Made.Macros);
    lowerCalleeBody(Made.Body);
  }
  Made.EndLocal = Out->Variables.size();
  if (!Made.Obstacle)
    Made.Obstacle = Entered.Obstacle;

  All = finishCall(std::move(Made), std::move(All));
  if (MaySummarize && !IsTooLarge)
    Summaries[Callee][AreReferences] =
        CallSummary::of(*Out, Out->Calls.size() - 1, Parameters, CarryFlag);
  return All;
}

} // namespace ksplit::frontend
