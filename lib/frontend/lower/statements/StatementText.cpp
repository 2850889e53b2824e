#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/verify/Outline.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Shape;

Span spanOf(Activation &Current, const Stmt *Source) {
  if (!Current.HasText || Current.IsVerbatim)
    return {};
  Source = withoutAttributes(Source);
  const auto *Case = dyn_cast<SwitchCase>(Source);
  Span Whole =
      Case
          ? Current.Text.outerSpan({Case->getKeywordLoc(), Case->getColonLoc()})
          : Current.Text.withSemicolon(withExpansions(
                Current, Current.Text.outerSpan(Source->getSourceRange())));
  if (!Whole)
    refuseInclude(Current, Source->getBeginLoc());
  return Whole;
}

model::Origin originOf(Activation &Current, Span Source) {
  const FunctionDecl *Writer = Current.Function;
  return {
      Current.Shared.numberOf(Writer),
      positionIn(Writer, Current.Text.locationOf(Source.File, Source.Begin)),
      positionIn(Writer, Current.Text.locationOf(Source.File, Source.End)),
      Current.Element};
}

Statement startStatement(Activation &Current, Shape Kind, SourceLocation At,
                         Span Source) {
  Statement Lowered;
  Lowered.Kind = Kind;
  Lowered.Id = Current.Model.StatementCount++;
  const SourceManager &Sources = Current.Text.sources();
  if (At.isValid() && !Sources.isInSystemHeader(Sources.getExpansionLoc(At)))
    Lowered.Where =
        locate(Sources, Current.Text.within(Current.Shared.RootBraces, At));
  Lowered.LastLine = Lowered.Where.Line;
  if (Source) {
    Lowered.Text = Current.Text.text(Source, Current.Changes);
    Lowered.From = originOf(Current, Source);
    for (auto Use = std::ranges::lower_bound(Current.LabelUses, Source.Begin,
                                             {}, &Span::Begin);
         Use != Current.LabelUses.end() && Source.contains(*Use); ++Use)
      Lowered.LabelUses[Current.Text
                            .text({Source.File, Source.Begin, Use->Begin},
                                  Current.Changes)
                            .size()] = Use->End - Use->Begin;
    Lowered.LastLine = Sources.getExpansionLineNumber(
        Current.Text.within(Current.Shared.RootBraces,
                            Current.Text.locationOf(Source.File, Source.End)));
  }
  return Lowered;
}

void addMentions(Activation &Current, Span Source, Statement &Lowered) {
  if (!Source)
    return;
  auto Mention = [&](StringRef Name) {
    if (Current.HeldConstants.contains(Name))
      Lowered.Mentions.push_back(Current.HeldConstants[Name]);
    for (const auto &Scope : llvm::reverse(Current.Scopes))
      if (auto Entry = Scope.find(Name); Entry != Scope.end())
        return Lowered.Mentions.push_back(Entry->second);
  };
  for (const IdentifierInfo *Name : Current.Text.names(Source))
    if (auto Pack = Current.Packs.find(Name->getName());
        Pack != Current.Packs.end())
      llvm::for_each(Pack->second, Mention);
    else
      Mention(Name->getName());
  // Only the edits name the object, also where a member is never evaluated.
  if (Current.Self != model::None && !Current.SelfName.empty() &&
      std::any_of(
          Current.Changes.lower_bound(Source.Begin),
          Current.Changes.lower_bound(Source.End), [&](const auto &Edit) {
            return StringRef(Edit.second.second).contains(Current.SelfName);
          }))
    Lowered.Mentions.push_back(Current.Self);
}

Statement lowerCode(Activation &Current, SourceLocation At, Span Source,
                    llvm::function_ref<Expression()> Lower, StringRef Prefix,
                    StringRef Suffix) {
  Statement Lowered = startStatement(Current, Shape::Code, At, Source);
  if (Source) {
    Lowered.Text = (Prefix + Lowered.Text + Suffix).str();
    Lowered.PrefixLength = Prefix.size();
    Lowered.SuffixLength = Suffix.size();
  }
  llvm::SaveAndRestore Enter(Current.Within,
                             HostStatement{Source, Prefix.size()});
  llvm::SaveAndRestore Collect(Current.Mentions, {});
  Lowered.Code = Lower();
  Lowered.Mentions = std::move(Current.Mentions);
  addMentions(Current, Source, Lowered);
  return Lowered;
}

} // namespace ksplit::frontend
