#include "frontend/lower/Positions.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "llvm/Support/Path.h"

namespace ksplit::frontend {
using namespace clang;

bool isValueOf(StringRef Macro, SourceLocation At,
               const SourceManager &Sources) {
  if (!At.isMacroID() ||
      !Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(At)))
    return false;
  while (Sources.isMacroArgExpansion(At))
    At = Sources.getImmediateSpellingLoc(At);
  At =
      Sources.getSpellingLoc(Sources.getImmediateExpansionRange(At).getBegin());
  auto [File, Offset] = Sources.getDecomposedLoc(At);
  return !Sources.isInSystemHeader(At) &&
         Sources.getBufferData(File).substr(Offset).starts_with(Macro);
}

/// The first __FILE__ below \p Body that is more than an argument of printf.
static const Stmt *findKeptFileName(const Stmt *Body,
                                    const SourceManager &Sources) {
  llvm::DenseSet<const Stmt *> Printed;
  const Stmt *Kept = nullptr;
  anyBelow(Body, [&](const Stmt *Node) {
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      if (const FunctionDecl *Callee = Call->getDirectCallee();
          Callee && Callee->getIdentifier() && Callee->getName() == "printf" &&
          !Callee->hasBody())
        for (const Expr *Argument : Call->arguments())
          Printed.insert(Argument->IgnoreParenImpCasts());
    if (const auto *Letters = dyn_cast<StringLiteral>(Node);
        Letters && !Printed.contains(Node) &&
        std::any_of(Letters->tokloc_begin(), Letters->tokloc_end(),
                    [&](SourceLocation At) {
                      return isValueOf("__FILE__", At, Sources);
                    }))
      Kept = Node;
    return Kept != nullptr;
  });
  return Kept;
}

Span spellOutPositions(Activation &Current, std::set<model::MacroUse> &Macros) {
  SourceText &Text = Current.Text;
  const SourceManager &Sources = Text.sources();
  const Stmt *Code = Current.Function->getBody();
  Span Body = Text.outerSpan(Code->getSourceRange());
  bool LeavesFile = Body.File != Current.Shared.RootBraces.File;
  bool HasLines = !Text.positionMacroIn(Body).empty();
  if (!Body || (!LeavesFile && !HasLines))
    return Body;

  std::map<StringRef, std::string> Values;
  std::string Suffix = "_line";
  if (LeavesFile) {
    // The folders in it depend on the build's command, so only a message can
    // do without them.
    if (const Stmt *Kept = findKeptFileName(Code, Sources))
      Current.refuseText(
          problemAt(Text, Kept->getBeginLoc(), Problem::Preprocessor,
                    "'" + Current.Function->getNameAsString() +
                        "' uses __FILE__, which would differ in a stage",
                    "only print it, or cut in the caller"));
    std::string Name =
        llvm::sys::path::filename(locate(Sources, Code->getBeginLoc()).File)
            .str();
    Values["__FILE__"] = "\"" + Lexer::Stringify(Name) + "\"";
    std::ranges::replace_if(Name, std::not_fn(llvm::isAlnum), '_');
    Suffix = "_" + Name + Suffix;
  }
  for (const SourceText::Token &Lexeme : Text.tokens(Body)) {
    if (!Lexeme.Name || !Lexeme.Name->hadMacroDefinition())
      continue;
    SourceLocation At = Text.locationOf(Body.File, Lexeme.Begin);
    std::string Line = Values["__LINE__"] =
        std::to_string(Sources.getPresumedLineNumber(At));
    if (std::string StandIn =
            Text.withValues(Lexeme.Name, At, Values, Suffix + Line, Macros);
        StandIn != Lexeme.Name->getName())
      Current.Changes.try_emplace(Lexeme.Begin, Lexeme.End - Lexeme.Begin,
                                  StandIn);
  }
  Current.Model.SpellsOutLines |= HasLines;
  return Body;
}

} // namespace ksplit::frontend
