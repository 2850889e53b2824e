// A whole kernel, and the facts about whole functions.
#include "frontend/lower/Attributes.h"
#include "frontend/lower/Lowering.h"
#include "model/Limits.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

/// The same text may name other constants and types in another compilation.
static void addMeaning(const model::Expression &Code, uint64_t &Hash) {
  if (Code.Op == model::Operation::Compute &&
      Code.Text == model::RepeatedOperand)
    return;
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
      Out(std::make_shared<model::Kernel>()), Padded(Kernel), Hidden(Kernel),
      Graph(Kernel) {}

Diagnostic Lowering::problem(SourceLocation At, Problem Kind,
                             const Twine &Message, const Twine &Remedy) {
  return {locate(Text.sources(), At), Kind, Message.str(), Remedy.str()};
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
  refuseKernel(problem(inUserCode(At), Problem::Unsupported,
                       "ksplit cannot follow " + What,
                       "write it in a plainer way"));
  return unknown(At, What);
}

Diagnostic Lowering::unknownEffects(SourceLocation At, const Twine &What,
                                    const Twine &Remedy) {
  return problem(inUserCode(At), Problem::UnknownEffects,
                 What + " may do anything, such as wait for another thread",
                 Remedy);
}

bool Lowering::exceedsLimits(SourceLocation At) {
  model::Extent Reached{Out->StatementCount, Nesting, OperandDepth,
                        Current->Depth};
  if (std::optional<Diagnostic> Cause =
          IsTooLarge ? std::nullopt : model::findExceededLimit(Reached, {})) {
    Cause->Where = locate(Text.sources(), inUserCode(At));
    Out->Obstacle = Cause;
    IsTooLarge = true;
  }
  return IsTooLarge;
}

model::Expression Lowering::unknown(SourceLocation At, const Twine &What) {
  refuseKernel(unknownEffects(At, What,
                              "use an intrinsic, or a direct call of a "
                              "function in this file or a header"));
  Expression Made = make(model::Operation::Intrinsic);
  Made.Does = model::Unknown;
  return Made;
}

/// __builtin_LINE or the like, if \p Source is one or stands for a default that
/// has one. There it tells where the default is used.
static StringRef positionBuiltinOf(const Stmt *Source) {
  if (const auto *Position = dyn_cast<SourceLocExpr>(Source))
    return Position->getBuiltinStr();
  StringRef Found;
  auto Search = [&](const Stmt *Each) {
    Found = positionBuiltinOf(Each);
    return !Found.empty();
  };
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Source))
    anyBelow(Argument->getExpr(), Search);
  else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Source))
    anyBelow(Member->getExpr(), Search);
  return Found;
}

/// __func__ or the like, if the user's own code below \p Root has it.
static StringRef ownNameIn(const Stmt *Root, const SourceManager &Sources) {
  StringRef Found;
  anyBelow(Root, [&](const Stmt *Each) {
    const auto *Name = dyn_cast<PredefinedExpr>(Each);
    Found = Name ? Name->getIdentKindName() : positionBuiltinOf(Each);
    if (!Found.empty() && Sources.isInSystemHeader(Sources.getSpellingLoc(
                              cast<Expr>(Each)->getExprLoc())))
      Found = "";
    return !Found.empty();
  });
  return Found;
}

static bool definesClass(const Stmt *Source) {
  const auto *List = dyn_cast<DeclStmt>(Source);
  return List && llvm::any_of(List->decls(), llvm::IsaPred<RecordDecl>);
}

/// A local class is laid out by the #pragma pack of the place where it stands.
bool Lowering::keepsPacking(const FunctionDecl *Function) {
  if (Text.packPragmas().empty() || AnchorPoints.empty() ||
      !anyBelow(Function->getBody(), definesClass))
    return true;
  const SourceManager &Sources = Text.sources();
  for (SourceLocation Pragma : Text.packPragmas())
    if (Sources.isBeforeInTranslationUnit(AnchorPoints.front(), Pragma))
      LaterOverloads.insert(Pragma);
    else if (Sources.isBeforeInTranslationUnit(
                 Sources.getExpansionLoc(Function->getBody()->getBeginLoc()),
                 Pragma))
      return false;
  return true;
}

/// Of the labels that \p Whole spells itself wherever \p Body uses them.
static std::vector<Span> labelUsesIn(const Stmt *Body, Span Whole,
                                     const SourceText &Text) {
  std::map<const LabelDecl *, std::vector<SourceLocation>> Uses;
  collectLabelUses(Body, Uses);
  std::vector<Span> Found;
  for (const auto &[Label, Places] : Uses)
    if (llvm::all_of(Places, [&](SourceLocation At) {
          return At.isFileID() && Whole.contains(Text.outerSpan(At));
        }))
      for (SourceLocation At : Places)
        Found.push_back(Text.outerSpan(At));
  std::ranges::sort(Found, {}, &Span::Begin);
  return Found;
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
      refuseKernel(
          Error.IsDifference
              ? problem(Error.At, Problem::Preprocessor, Error.Message,
                        Error.Remedy)
              : asUnknownAttribute(Error, Sources)
                    .value_or(
                        problem(Error.At, Problem::Parse,
                                "Clang cannot read this code: " + Error.Message,
                                "write it in standard CUDA C++")));
  if (std::optional<Diagnostic> Cause = findUnknownAttribute(Function))
    refuseKernel(*Cause);
  Span Whole = Text.outerSpan(Range);
  if (!Whole || Sources.isInSystemHeader(Function->getLocation()))
    return;
  Text.collectConditions(Whole, *Out, Tested);
  Out->Fingerprint = llvm::stable_hash_combine(
      Out->Fingerprint, const_cast<FunctionDecl *>(Function)->getODRHash());
  if (!Entered.HasText)
    return;

  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    refuseText(problem(Function->getLocation(), Problem::Preprocessor,
                       "'" + Function->getNameAsString() + "' " + Why, Remedy));
  };
  // The edits that move a callee's text are for its own file.
  Entered.HasText = !Entered.Caller || !Text.hasInclude(Whole);
  if (!Entered.HasText)
    Refuse("has an #include in its body", "move that text into a function");
  else if (SourceLocation Odd = Text.findOddInclude(Whole); Odd.isValid())
    refuseInclude(Odd);
  else if (!Text.collectMacros(Whole, Macros))
    Refuse("uses two definitions of one macro", "give each its own name");
  if (!keepsPacking(Function))
    Refuse("defines a class that a later #pragma pack may lay out otherwise",
           "define the class outside the function");
  Entered.LabelUses = labelUsesIn(Function->getBody(), Whole, Text);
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

  // The conditions are tested again where the stages go.
  for (SourceLocation Point : AnchorPoints)
    for (const auto &[Name, At] : Tested)
      if (Text.definitionAt(Name, At) != Text.definitionAt(Name, Point))
        refuseKernel(
            problem(At, Problem::Preprocessor,
                    "this tests '" + Name +
                        "', which is defined otherwise after the kernel",
                    "give it one definition up to the kernel's end"));

  const SourceManager &Sources = Text.sources();
  for (model::Call &Each : Out->Calls)
    for (SourceLocation Overload : LaterOverloads)
      if (Each.EarliestAnchor && !Each.Obstacle &&
          Sources.isPointWithin(Overload, AnchorPoints.front(),
                                AnchorPoints[Each.EarliestAnchor]))
        Each.Obstacle = problem(
            Overload, Problem::Callee,
            "this may change what a name means, between the kernel and '" +
                Each.Callee + "'",
            "define '" + Each.Callee + "' before the kernel");
}

std::shared_ptr<const model::Kernel> Lowering::lowerKernel() {
  const SourceManager &Sources = Text.sources();
  const auto *Body = dyn_cast<CompoundStmt>(KernelFunction->getBody());
  SourceLocation End =
      Sources.getExpansionRange(KernelFunction->getBody()->getEndLoc())
          .getEnd();
  Activation Root{KernelFunction, TypeNames(KernelFunction, Hidden, End)};
  Root.Scopes.emplace_back();
  if (Body && Body->getLBracLoc().isFileID() && Body->getRBracLoc().isFileID())
    KernelBody = Text.outerSpan(Body->getSourceRange());
  Root.HasText = static_cast<bool>(KernelBody);
  Current = &Root;
  Out->Identifiers = Text.identifiers();
  for (const char *Name : model::GeneratedLocals)
    if (Context.Idents.get(Name).hadMacroDefinition())
      Out->LocalIdentifiers.insert(Name);
  describeSignature();

  if (Root.HasText) {
    Span Braces = KernelBody;
    Out->BodyOffset = Braces.Begin;
    Out->BodyLength = Braces.End - Braces.Begin;
    Out->Anchors.push_back(Text.anchorAfter(Braces));
    AnchorPoints.push_back(End);
    Span Head = Text.outerSpan(KernelFunction->getLocation());
    Out->IsSkipped = Text.isSkipped(Head);
    for (const IdentifierInfo *Name : Text.names(Text.outerSpan(
             {KernelFunction->getBeginLoc(), Body->getLBracLoc()})))
      if (Name->getName() == "__cluster_dims__")
        refuseKernel(problem(KernelFunction->getLocation(), Problem::Cluster,
                             "the kernel runs in clusters",
                             "split it yourself, between its cluster phases"));
  } else {
    refuseKernel(problem(KernelFunction->getLocation(), Problem::Macro,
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
  finish();
  return Out;
}

void Lowering::finish() {
  if (Out->Obstacle)
    Out->Imports.clear();
  else if (!Out->Imports.empty())
    refuseKernel(Out->Imports.front().Missing);
  // What was lowered of it would only slow the analyses down.
  if (IsTooLarge) {
    Out->Body.Children.clear();
    Out->Calls.clear();
  }
  Out->DependsOnArchitecture = Text.comparesArchitecture();
  model::forEachStatement(*Out, [&](const Statement &Each) {
    addMeaning(Each.Code, Out->Fingerprint);
  });
  for (const model::Place &Each : Out->Places)
    Out->Fingerprint =
        llvm::stable_hash_combine(Out->Fingerprint, Each.Offset, Each.Size);
  Current = nullptr;
}

} // namespace ksplit::frontend
