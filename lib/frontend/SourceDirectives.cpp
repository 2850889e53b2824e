// The part of SourceText that follows #if and #include.
#include "frontend/SourceText.h"

namespace ksplit::frontend {
using namespace clang;

ArrayRef<SourceText::Directive> SourceText::directives(Span Text) {
  const std::vector<Directive> &All = file(Text.File).Directives;
  auto From = [&](unsigned Offset) {
    return std::ranges::lower_bound(All, Offset, {}, &Directive::Offset).base();
  };
  return {From(Text.Begin), From(Text.End)};
}

void SourceText::collectConditions(Span Text, model::Kernel &Out) {
  for (Span Piece : withIncluded(Text)) {
    ArrayRef<Directive> Lines = directives(Piece);
    // An include guard fails wherever the text has been read.
    if (Piece.File != Text.File && Lines.size() > 2 &&
        Lines[0].Keyword == "ifndef" && Lines[1].Keyword == "define" &&
        Lines[0].Rest == Lines[1].Rest)
      Lines.consume_front();
    for (const Directive &Line : Lines) {
      auto Outcome = Outcomes.find(locationOf(Piece.File, Line.Offset));
      StringRef Rest = StringRef(Line.Rest).trim();
      if (Outcome == Outcomes.end() || Rest == "0" || Rest == "1")
        continue;
      if (testsArchitecture(Rest)) {
        Out.DependsOnDevicePass = true;
        continue;
      }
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
