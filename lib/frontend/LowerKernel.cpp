// A kernel's signature, and the facts about whole functions.
#include "frontend/Lowering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

std::string mangledName(const FunctionDecl *Kernel) {
  std::unique_ptr<MangleContext> Mangler(
      Kernel->getASTContext().createMangleContext());
  if (!Mangler->shouldMangleDeclName(Kernel))
    return Kernel->getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Mangler->mangleName(GlobalDecl(Kernel, KernelReferenceKind::Kernel), Stream);
  return Name;
}

/// The same text may name other constants and types in another compilation.
static void addMeaning(const model::Expression &Code, uint64_t &Hash) {
  Hash = llvm::stable_hash_combine(
      {Hash, static_cast<uint64_t>(Code.Op), Code.Size,
       static_cast<uint64_t>(Code.Value.value_or(0)),
       llvm::xxh3_64bits(Code.Text)});
  for (const model::Expression &Each : Code.Operands)
    addMeaning(Each, Hash);
}

Lowering::Lowering(ASTContext &Context, SourceText &Text,
                   ArrayRef<ParseError> Errors, const FunctionDecl *Kernel)
    : Context(Context), Text(Text), Errors(Errors), KernelFunction(Kernel),
      Out(std::make_shared<model::Kernel>()) {}

Diagnostic Lowering::problem(SourceLocation At, StringRef Name,
                             const Twine &Message, const Twine &Remedy) {
  return {locate(Text.sources(), At), Name.str(), Message.str(), Remedy.str()};
}

void Lowering::refuseKernel(Diagnostic Cause) {
  if (!Out->Obstacle)
    Out->Obstacle = std::move(Cause);
}

void Lowering::refuseText(Diagnostic Cause) {
  if (!Current->Obstacle)
    Current->Obstacle = std::move(Cause);
}

/// A library's own lines would mean nothing to the user.
SourceLocation Lowering::inUserCode(SourceLocation At) const {
  const SourceManager &Sources = Text.sources();
  for (const Activation *Inner = Current;
       Inner->Caller && Sources.isInSystemHeader(Sources.getExpansionLoc(At));
       Inner = Inner->Caller)
    At = Inner->CalledAt;
  return At;
}

model::Expression Lowering::unsupported(SourceLocation At, const Twine &What) {
  refuseKernel(problem(inUserCode(At), "unsupported",
                       "ksplit cannot follow " + What,
                       "write it in a plainer way"));
  return unknown(At, What);
}

model::Expression Lowering::unknown(SourceLocation At, const Twine &What) {
  At = inUserCode(At);
  refuseKernel(
      problem(At, "unknown-effects",
              What + " may do anything, such as wait for another thread",
              "define the callee in this file or a header, and call it "
              "directly"));
  Expression Made = make(model::Operation::Intrinsic);
  Made.Does = model::Unknown;
  return Made;
}

/// __func__ or the like, if the user's own code below \p Root has it.
static StringRef ownNameIn(const Stmt *Root, const SourceManager &Sources) {
  for (SmallVector<const Stmt *> Waiting = {Root}; !Waiting.empty();) {
    const Stmt *Next = Waiting.pop_back_val();
    if (const auto *Name = dyn_cast_or_null<PredefinedExpr>(Next);
        Name &&
        !Sources.isInSystemHeader(Sources.getSpellingLoc(Name->getLocation())))
      return Name->getIdentKindName();
    if (Next)
      llvm::append_range(Waiting, Next->children());
  }
  return "";
}

void Lowering::examineFunction(Activation &Entered,
                               std::set<model::MacroUse> &Macros) {
  const FunctionDecl *Function = Entered.Function;
  const SourceManager &Sources = Text.sources();
  SourceRange Range(
      Sources.getExpansionLoc(Function->getBeginLoc()),
      Sources.getExpansionRange(Function->getBody()->getEndLoc()).getEnd());
  for (const ParseError &Error : Errors)
    if (reaches(Error, Range, Text))
      refuseKernel(problem(Error.At, "parse",
                           "Clang cannot read this code: " + Error.Message,
                           "write it in standard CUDA C++"));
  Span Whole = Text.outerSpan(Range);
  if (!Whole || Sources.isInSystemHeader(Function->getLocation()))
    return;
  Text.collectConditions(Whole, *Out);
  Out->Fingerprint = llvm::stable_hash_combine(
      Out->Fingerprint, const_cast<FunctionDecl *>(Function)->getODRHash());
  if (!Entered.HasText)
    return;

  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    refuseText(problem(Function->getLocation(), "preprocessor",
                       "'" + Function->getNameAsString() + "' " + Why, Remedy));
  };
  Entered.HasText = !Text.hasInclude(Whole);
  if (!Entered.HasText)
    Refuse("has an #include in its body", "move that text into a function");
  else if (!Text.collectMacros(Whole, Macros))
    Refuse("uses two definitions of one macro", "give each its own name");
  for (const IdentifierInfo *Name : Text.names(Whole))
    Out->LocalIdentifiers.insert(Name->getName().str());
  StringRef Name = Text.positionMacroIn(Whole);
  if (Name.empty())
    Name = ownNameIn(Function->getBody(), Sources);
  if (!Name.empty())
    Refuse("uses " + Name + ", which would differ in a stage",
           "write its value, or move it into a function of its own");
}

std::optional<unsigned> Lowering::anchorFor(const FunctionDecl *Callee) {
  const SourceManager &Sources = Text.sources();
  const Decl *Outermost = Callee;
  if (const FunctionDecl *Pattern = Callee->getTemplateInstantiationPattern())
    Outermost = Pattern;
  while (const auto *Class =
             dyn_cast<CXXRecordDecl>(Outermost->getLexicalDeclContext()))
    Outermost = Class;
  SourceLocation End =
      Sources.getExpansionRange(Outermost->getEndLoc()).getEnd();
  if (AnchorPoints.empty() ||
      Sources.isBeforeInTranslationUnit(End, AnchorPoints.front()))
    return 0;
  if (Sources.getFileID(End) != Sources.getFileID(AnchorPoints.front()) ||
      !Outermost->getLexicalDeclContext()->getRedeclContext()->Equals(
          KernelFunction->getLexicalDeclContext()->getRedeclContext()))
    return std::nullopt;
  Out->Anchors.push_back(Text.anchorAfter(Text.outerSpan(End)));
  AnchorPoints.push_back(End);
  return AnchorPoints.size() - 1;
}

void Lowering::finishAnchors() {
  std::set<model::MacroUse> Uses = Out->Macros;
  for (const model::Call &Each : Out->Calls)
    Uses.insert(Each.Macros.begin(), Each.Macros.end());
  for (auto [Anchor, Point] : llvm::zip(Out->Anchors, AnchorPoints))
    for (const model::MacroUse &Use : Uses)
      Anchor.Macros[Use.Name] = Text.definitionAt(Use.Name, Point);

  const SourceManager &Sources = Text.sources();
  for (model::Call &Each : Out->Calls)
    for (SourceLocation Overload : LaterOverloads)
      if (Each.EarliestAnchor && !Each.Obstacle &&
          Sources.isPointWithin(Overload, AnchorPoints.front(),
                                AnchorPoints[Each.EarliestAnchor]))
        Each.Obstacle = problem(
            Overload, "callee",
            "this overload stands between the kernel and '" + Each.Callee + "'",
            "define '" + Each.Callee + "' before the kernel");
}

void Lowering::describeTemplate() {
  const FunctionDecl *Pattern =
      KernelFunction->getTemplateInstantiationPattern();
  const FunctionTemplateDecl *Template =
      Pattern ? Pattern->getDescribedFunctionTemplate() : nullptr;
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    refuseKernel(
        problem(KernelFunction->getLocation(), "template", Why, Remedy));
  };
  if (!Template) {
    if (KernelFunction->getPrimaryTemplate())
      Refuse("the kernel is an explicit specialization",
             "make it an ordinary kernel with a name of its own");
    return;
  }
  const TypeNames &Names = Current->Names;
  for (auto [Parameter, Argument] :
       llvm::zip(*Template->getTemplateParameters(),
                 KernelFunction->getTemplateSpecializationArgs()->asArray())) {
    model::TemplateParameter Made;
    Made.Name = Parameter->getName();
    if (Made.Name.empty())
      Made.Name = model::freshName(*Out, "Unnamed", TakenNames);
    const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter);
    const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
    if (Type && Argument.getKind() == TemplateArgument::Type) {
      Made.Text = "typename " + Made.Name;
      Made.Argument = Names.print(Argument.getAsType());
      Made.Test =
          "std::is_same<" + Made.Name + ", " + Made.Argument + ">::value";
      if (Type->hasDefaultArgument())
        if (Span Default =
                Text.exactSpan(Type->getDefaultArgument().getSourceRange()))
          Made.Default = Text.text(Default);
      if (Names.atNamespaceScope(Argument.getAsType()).empty()) {
        const CXXRecordDecl *Class = Argument.getAsType()->getAsCXXRecordDecl();
        if (!Class || !Class->getIdentifier() ||
            isa<ClassTemplateSpecializationDecl>(Class) ||
            !Class->getDeclContext()->Equals(KernelFunction->getDeclContext()))
          return Refuse("the template argument '" + Made.Argument +
                            "' cannot be named next to the kernel",
                        "declare that type before the kernel");
        Out->ForwardDeclarations.push_back(
            (Class->getKindName() + " " + Class->getName() + ";").str());
      }
    } else if (Value && Argument.getKind() == TemplateArgument::Integral) {
      Span Written = Text.exactSpan(
          Value->getTypeSourceInfo()->getTypeLoc().getSourceRange());
      Made.Text = (Written ? Text.text(Written)
                           : Names.print(Argument.getIntegralType())) +
                  " " + Made.Name;
      llvm::raw_string_ostream Stream(Made.Argument);
      Argument.print(Context.getPrintingPolicy(), Stream, true);
      Made.Test = Made.Name + " == " + Made.Argument;
      if (Value->hasDefaultArgument())
        if (Span Default =
                Text.exactSpan(Value->getDefaultArgument().getSourceRange()))
          Made.Default = Text.text(Default);
    } else {
      return Refuse("the template parameter '" + Made.Name +
                        "' is neither one type nor one integer",
                    "pass it inside a struct");
    }
    Out->TemplateParameters.push_back(std::move(Made));
  }
}

void Lowering::describeSignature() {
  const FunctionDecl *Kernel = KernelFunction;
  Out->Name = Kernel->getNameAsString();
  Out->Scope = StringRef(Current->Names.qualifiedName(Kernel))
                   .drop_front(2)
                   .drop_back(Out->Name.size());
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  llvm::raw_string_ostream Display(Out->DisplayName);
  Kernel->getNameForDiagnostic(Display, Policy, true);
  Out->MangledName = mangledName(Kernel);
  Out->Where = locate(Text.sources(), Kernel->getLocation());
  Out->HasInternalLinkage =
      Kernel->getStorageClass() == SC_Static || Kernel->isInlined();
  Out->IsOverloaded = !Kernel->getDeclContext()
                           ->getRedeclContext()
                           ->lookup(Kernel->getDeclName())
                           .isSingleResult();
  if (const auto *Bounds = Kernel->getAttr<CUDALaunchBoundsAttr>())
    if (auto Most = Bounds->getMaxThreads()->getIntegerConstantExpr(Context))
      Out->MostThreads = Most->getZExtValue();
  if (Kernel->getLexicalDeclContext()->isRecord())
    refuseKernel(problem(Kernel->getLocation(), "signature",
                         "the kernel is defined in a class",
                         "define it at namespace scope"));
  for (const DeclContext *Scope = Kernel->getDeclContext();
       !Scope->getRedeclContext()->Encloses(Kernel->getLexicalDeclContext());
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Out->Reopened.insert(Out->Reopened.begin(), Space->getNameAsString());
  describeTemplate();

  for (const ParmVarDecl *Parameter : Kernel->parameters()) {
    std::string Name = Parameter->getNameAsString();
    if (Name.empty())
      Name = model::freshName(*Out, "unnamed", TakenNames);
    model::Parameter Made;
    Made.Id = addVariable(Parameter->getType(), Name, model::Storage::Parameter,
                          Parameter->getLocation(), *Current);
    Current->Variables[Parameter] = Made.Id;
    Current->Scopes.back()[Name] = Made.Id;
    Span Written = Text.exactSpan(Parameter->DeclaratorDecl::getSourceRange());
    if (Written && Parameter->getIdentifier() &&
        Parameter->getLocation().isFileID()) {
      Made.Text = Text.text(Written);
    } else {
      Made.Text = Current->Names.declare(Parameter->getType(), Name);
    }
    if (Parameter->hasAttr<CUDAGridConstantAttr>() &&
        !StringRef(Made.Text).contains("__grid_constant__"))
      Made.Text = "__grid_constant__ " + Made.Text;
    if (Span Default = Text.exactSpan(Parameter->getDefaultArgRange()))
      Made.Default = Text.text(Default);
    if (Made.Text.empty())
      refuseKernel(problem(Parameter->getLocation(), "signature",
                           "this parameter's type has no name",
                           "name the type"));
    Out->Parameters.push_back(std::move(Made));
  }
}

std::shared_ptr<const model::Kernel> Lowering::lowerKernel() {
  const SourceManager &Sources = Text.sources();
  const auto *Body = dyn_cast<CompoundStmt>(KernelFunction->getBody());
  SourceLocation End =
      Sources.getExpansionRange(KernelFunction->getBody()->getEndLoc())
          .getEnd();
  Activation Root{KernelFunction, TypeNames(KernelFunction, End)};
  Root.Scopes.emplace_back();
  Root.HasText =
      Body && Body->getLBracLoc().isFileID() && Body->getRBracLoc().isFileID();
  Current = &Root;
  Out->Identifiers = Text.identifiers();
  Out->DependsOnArchitecture = Text.comparesArchitecture();
  for (const char *Name : model::GeneratedLocals)
    if (Context.Idents.get(Name).hadMacroDefinition())
      Out->LocalIdentifiers.insert(Name);
  describeSignature();

  if (Root.HasText) {
    Span Braces = Text.outerSpan(Body->getSourceRange());
    Out->BodyOffset = Braces.Begin;
    Out->BodyLength = Braces.End - Braces.Begin;
    Out->Anchors.push_back(Text.anchorAfter(Braces));
    AnchorPoints.push_back(End);
    Span Head = Text.outerSpan(KernelFunction->getLocation());
    Out->IsSkipped = Text.isSkipped(Head);
    for (const IdentifierInfo *Name : Text.names(Text.outerSpan(
             {KernelFunction->getBeginLoc(), Body->getLBracLoc()})))
      if (Name->getName() == "__cluster_dims__")
        refuseKernel(problem(KernelFunction->getLocation(), "cluster",
                             "the kernel runs in clusters",
                             "split it yourself, between its cluster phases"));
  } else {
    refuseKernel(problem(KernelFunction->getLocation(), "macro",
                         "a macro writes the kernel",
                         "write the kernel out, or make it a template"));
  }
  examineFunction(Root, Out->Macros);
  relocate(Root);
  Root.Body = Out->StatementCount++;
  if (Body)
    Out->Body = lowerBlock(Body);
  Out->Body.Id = Root.Body;
  if (Root.Obstacle)
    refuseKernel(*Root.Obstacle);
  finishAnchors();
  model::forEachStatement(*Out, [&](const Statement &Each) {
    addMeaning(Each.Code, Out->Fingerprint);
  });
  for (const model::Place &Each : Out->Places)
    Out->Fingerprint =
        llvm::stable_hash_combine(Out->Fingerprint, Each.Offset, Each.Size);
  Current = nullptr;
  return Out;
}

} // namespace ksplit::frontend
