#include "frontend/lower/FunctionChecks.h"
#include "frontend/lower/Attributes.h"
#include "frontend/lower/Positions.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

/// __builtin_LINE or the like, if \p Source is one or stands for a default that
/// has one. There it tells where the default is used.
static StringRef positionBuiltinOf(const Stmt *Source) {
  if (const auto *Position = dyn_cast<SourceLocExpr>(Source))
    return Position->getBuiltinStr();
  StringRef Spelling;
  auto Search = [&](const Stmt *Node) {
    Spelling = positionBuiltinOf(Node);
    return !Spelling.empty();
  };
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Source))
    anyBelow(Argument->getExpr(), Search);
  else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Source))
    anyBelow(Member->getExpr(), Search);
  return Spelling;
}

/// __func__ or the like, if the user's own code below \p Root has it.
static StringRef ownNameIn(const Stmt *Root, const SourceManager &Sources) {
  StringRef Spelling;
  anyBelow(Root, [&](const Stmt *Node) {
    const auto *Name = dyn_cast<PredefinedExpr>(Node);
    Spelling = Name ? Name->getIdentKindName() : positionBuiltinOf(Node);
    if (!Spelling.empty() && Sources.isInSystemHeader(Sources.getSpellingLoc(
                                 cast<Expr>(Node)->getExprLoc())))
      Spelling = "";
    return !Spelling.empty();
  });
  return Spelling;
}

/// Of the labels that \p Whole spells itself wherever \p Body uses them.
static std::vector<Span> labelUsesIn(const Stmt *Body, Span Whole,
                                     const SourceText &Text) {
  std::map<const LabelDecl *, std::vector<SourceLocation>> Uses;
  collectLabelUses(Body, Uses);
  std::vector<Span> Spans;
  for (const auto &[Label, Places] : Uses)
    if (llvm::all_of(Places, [&](SourceLocation At) {
          return At.isFileID() && Whole.contains(Text.outerSpan(At));
        }))
      for (SourceLocation At : Places)
        Spans.push_back(Text.outerSpan(At));
  std::ranges::sort(Spans, {}, &Span::Begin);
  return Spans;
}

void examineFunction(Activation &Current, std::set<model::MacroUse> &Macros,
                     bool MayEdit) {
  const FunctionDecl *Function = Current.Function;
  const SourceManager &Sources = Current.Text.sources();
  SourceRange Range(
      Sources.getExpansionLoc(Function->getBeginLoc()),
      Sources.getExpansionRange(Function->getBody()->getEndLoc()).getEnd());
  for (const ParseError &Error : Current.Shared.Errors)
    if (reaches(Error, Range, Current.Text))
      refuseKernel(
          Current.Model,
          Error.IsDifference
              ? problemAt(Current.Text, Error.At, Problem::Preprocessor,
                          Error.Message, Error.Remedy)
              : asUnknownAttribute(Error, Sources)
                    .value_or(problemAt(Current.Text, Error.At, Problem::Parse,
                                        "Clang cannot read this code: " +
                                            Error.Message,
                                        "write it in standard CUDA C++")));
  if (std::optional<Diagnostic> Cause = findUnknownAttribute(Function))
    refuseKernel(Current.Model, *Cause);
  Span Whole = Current.Text.outerSpan(Range);
  if (!Whole || Sources.isInSystemHeader(Function->getLocation()))
    return;
  Current.Shared.Anchors.addConditions(Whole);
  Current.Model.Fingerprint = llvm::stable_hash_combine(
      Current.Model.Fingerprint,
      const_cast<FunctionDecl *>(Function)->getODRHash());
  if (!Current.HasText)
    return;

  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    Current.refuseText(
        problemAt(Current.Text, Function->getLocation(), Problem::Preprocessor,
                  "'" + Function->getNameAsString() + "' " + Why, Remedy));
  };
  // The edits that move a callee's text are for its own file.
  Current.HasText = !Current.Caller || !Current.Text.hasInclude(Whole);
  if (!Current.HasText)
    Refuse("has an #include in its body", "move that text into a function");
  else if (SourceLocation Odd = Current.Text.findOddInclude(Whole);
           Odd.isValid())
    refuseInclude(Current, Odd);
  else if (!Current.Text.collectMacros(Whole, Macros))
    Refuse("uses two definitions of one macro", "give each its own name");
  if (!Current.Shared.Anchors.keepsPacking(Function))
    Refuse("defines a class that a later #pragma pack may lay out otherwise",
           "define the class outside the function");
  Span SpelledOut =
      MayEdit && Current.HasText ? spellOutPositions(Current, Macros) : Span();
  Current.LabelUses = labelUsesIn(Function->getBody(), Whole, Current.Text);
  for (const IdentifierInfo *Name : Current.Text.names(Whole))
    Current.Model.LocalIdentifiers.insert(Name->getName().str());
  StringRef Name = Current.Text.positionMacroIn(Whole, SpelledOut);
  if (Name.empty())
    Name = ownNameIn(Function->getBody(), Sources);
  if (!Name.empty())
    Refuse("uses " + Name + ", which would differ in a stage",
           "write its value, or move it into a function of its own");
}

} // namespace ksplit::frontend
