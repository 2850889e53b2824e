// The part of SourceText that follows #if and #include.
#include "frontend/source/SourceText.h"
#include "clang/Basic/CharInfo.h"

namespace ksplit::frontend {
using namespace clang;

ArrayRef<SourceText::Directive> SourceText::directives(Span Text) {
  const std::vector<Directive> &Directives = file(Text.File).Directives;
  auto From = [&](unsigned Offset) {
    return std::ranges::lower_bound(Directives, Offset, {}, &Directive::Offset)
        .base();
  };
  return {From(Text.Begin), From(Text.End)};
}

/// `#ifndef N`, `#define N 4`, `#endif` chooses no code, and neither does an
/// include guard.
bool SourceText::startsDefault(ArrayRef<Directive> Lines, FileID Id,
                               bool MayBeGuard) {
  auto NameIn = [](const Directive &Line) {
    return StringRef(Line.Rest).ltrim().take_while(
        [](char Letter) { return isAsciiIdentifierContinue(Letter); });
  };
  return Lines.size() > 2 && Lines[0].Keyword == "ifndef" &&
         Lines[1].Keyword == "define" && NameIn(Lines[0]) == NameIn(Lines[1]) &&
         (MayBeGuard ||
          (Lines[2].Keyword == "endif" &&
           tokens({Id, Lines[0].Offset, Lines[2].Offset}).empty()));
}

void SourceText::collectTested(StringRef Condition, SourceLocation At,
                               TestedNames &Tested) {
  auto IsInName = [](char Letter) { return isAsciiIdentifierContinue(Letter); };
  while (!(Condition = Condition.drop_until(IsInName)).empty()) {
    StringRef Name = Condition.take_while(IsInName);
    Condition = Condition.drop_front(Name.size());
    if (!isDigit(Name.front()) && Tested.emplace(Name, At).second)
      collectTested(definitionAt(Name, At), At, Tested);
  }
}

void SourceText::collectConditions(Span Text, model::Kernel &Out,
                                   TestedNames &Tested) {
  for (Span Piece : withIncluded(Text)) {
    ArrayRef<Directive> Lines = directives(Piece);
    for (auto [Index, Line] : llvm::enumerate(Lines)) {
      SourceLocation At = locationOf(Piece.File, Line.Offset);
      auto Outcome = Outcomes.find(At);
      StringRef Rest = StringRef(Line.Rest).trim();
      if (Outcome == Outcomes.end() || Rest == "0" || Rest == "1")
        continue;
      if (testsArchitecture(Rest)) {
        Out.DependsOnDevicePass = true;
        continue;
      }
      if (Outcome->second &&
          startsDefault(Lines.drop_front(Index), Piece.File,
                        Index == 0 && Piece.File != Text.File))
        continue;
      collectTested(Rest, At, Tested);
      bool Holds = Outcome->second != (Line.Keyword == "ifndef");
      Out.Conditions.insert(
          ((Holds ? "" : "!") +
           Twine(Line.Keyword.ends_with("def") ? "defined(" : "(") + Rest + ")")
              .str());
    }
  }
}

bool SourceText::hasInclude(Span Text) { return !includesIn(Text).empty(); }

llvm::iterator_range<SourceText::Inclusions::const_iterator>
SourceText::includesIn(Span Text) const {
  return {Included.lower_bound({Text.File, Text.Begin}),
          Included.lower_bound({Text.File, std::max(Text.Begin, Text.End)})};
}

Span SourceText::wholeFile(FileID Id) const {
  StringRef Content = Sources.getBufferData(Id);
  return {Id, Content.starts_with("\xEF\xBB\xBF") ? 3U : 0U,
          static_cast<unsigned>(Content.size())};
}

SmallVector<Span, 1> SourceText::withIncluded(Span Text) const {
  SmallVector<Span, 1> Pieces = {Text};
  for (size_t Index = 0; Index < Pieces.size(); ++Index)
    for (const auto &[At, Id] : includesIn(Pieces[Index]))
      Pieces.push_back(wholeFile(Id));
  return Pieces;
}

SourceLocation SourceText::findOddInclude(Span Text) {
  for (Span Piece : withIncluded(Text))
    for (const auto &[At, Id] : includesIn(Piece)) {
      ArrayRef<Token> Before = tokens({Piece.File, 0, At.second});
      bool StartsPart =
          Before.empty() ||
          llvm::is_contained(
              {tok::semi, tok::l_brace, tok::r_brace, tok::colon, tok::comma},
              Before.back().Kind);
      if (!llvm::is_contained(UserFiles, Id) ||
          (!StartsPart && !tokens(wholeFile(Id)).empty()))
        return locationOf(Piece.File, At.second);
    }
  return {};
}

Span SourceText::afterIncludes(Span Text) {
  const std::vector<Range> &Hidden = file(Text.File).Hidden;
  for (const auto &[At, Id] : includesIn(Text))
    Text.Begin =
        std::ranges::upper_bound(Hidden, At.second, {}, &Range::second)->second;
  return Text;
}

SourceLocation SourceText::within(Span Text, SourceLocation At) const {
  if (includesIn(Text).empty())
    return At;
  for (SourceLocation Outer = At; Outer.isValid();) {
    auto [Id, Offset] = Sources.getDecomposedExpansionLoc(Outer);
    if (Text.contains({Id, Offset, Offset}))
      return Outer;
    Outer = Sources.getIncludeLoc(Id);
  }
  return At;
}

} // namespace ksplit::frontend
