#include "frontend/source/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

std::string pathOf(const SourceManager &Sources, FileID File) {
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  if (!Entry)
    return "";
  SmallString<128> Path = Entry->getName();
  Sources.getFileManager().makeAbsolutePath(Path);
  return canonicalPath(Path);
}

/// "cut" for `// ksplit: cut`; nothing for a comment that is no marker.
std::optional<std::string> markerWord(StringRef Comment) {
  static const llvm::Regex Marker(
      "^/[/*][ \t]*ksplit[ \t]*:[ \t]*([A-Za-z_-]*)");
  SmallVector<StringRef, 2> Groups;
  if (!Marker.match(Comment, &Groups))
    return std::nullopt;
  return Groups[1].str();
}

/// What follows `sort` in its marker, up to the first word that no comma joins.
std::vector<std::string> keysOf(StringRef Comment) {
  static const llvm::Regex Key("^[ \t]*([^ \t\r\n,*]+)[ \t]*(,?)");
  std::vector<std::string> Keys;
  SmallVector<StringRef, 3> Groups;
  for (StringRef Rest = Comment.split("sort").second; Key.match(Rest, &Groups);
       Rest = Groups[2].empty() ? "" : Rest.drop_front(Groups[0].size()))
    Keys.push_back(Groups[1].str());
  return Keys;
}

/// The number that follows `team` in its marker, or zero.
unsigned lanesOf(StringRef Comment) {
  unsigned Lanes = 0;
  StringRef Digits =
      Comment.split("team").second.ltrim(" \t").take_while(llvm::isDigit);
  return Digits.empty()                   ? 0
         : Digits.getAsInteger(10, Lanes) ? ~0U
                                          : std::max(Lanes, 1U);
}

/// Grows a range to its whole lines, if only blanks share them.
std::pair<unsigned, unsigned> wholeLines(StringRef Content, unsigned Begin,
                                         unsigned End) {
  StringRef Before = Content.take_front(Begin).rtrim(" \t");
  StringRef After = Content.drop_front(End).ltrim(" \t\r");
  if (!Before.ends_with("\n") || !After.starts_with("\n"))
    return {Begin, End};
  return {Before.size(), Content.size() - After.size() + 1};
}

bool usesArchitectureValue(StringRef Condition) {
  static const llvm::Regex Defined("defined[ (]*__CUDA_ARCH__");
  std::string Rest = Condition.str();
  while (Defined.match(Rest))
    Rest = Defined.sub("", Rest);
  return testsArchitecture(Rest);
}

} // namespace

bool testsArchitecture(StringRef Condition) {
  return Condition.contains("__CUDA_ARCH__");
}

Location locate(const SourceManager &Sources, SourceLocation At) {
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
  // Resolving a path asks the file system, and most calls repeat the last.
  thread_local std::pair<std::string, std::string> Last;
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  if (!Entry)
    return {};
  if (StringRef Key = Entry->getFileEntry().tryGetRealPathName();
      Key.empty() || Key != Last.first)
    Last = {Key.str(), pathOf(Sources, File)};
  return {Last.second, Sources.getLineNumber(File, Offset),
          Sources.getColumnNumber(File, Offset)};
}

class SourceText::Listener : public PPCallbacks {
public:
  explicit Listener(SourceText &Text) : Text(Text) {}

  void FileChanged(SourceLocation At, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    FileID File = Text.Sources.getFileID(At);
    OptionalFileEntryRef Entry = Text.Sources.getFileEntryRefForID(File);
    if (Reason == EnterFile && Kind == SrcMgr::C_User && Entry &&
        !Entry->getName().starts_with(installedPath("share/ksplit/")))
      Text.UserFiles.push_back(File);
    if (SourceLocation From = Text.Sources.getIncludeLoc(File);
        Reason == EnterFile && From.isValid())
      Text.Included[Text.Sources.getDecomposedExpansionLoc(From)] = File;
    if (Reason == SystemHeaderPragma)
      llvm::erase(Text.UserFiles, File);
  }
  void MacroExpands(const clang::Token &Name, const MacroDefinition &,
                    SourceRange, const MacroArgs *) override {
    StringRef Word = Name.getIdentifierInfo()->getName();
    if ((Word != "__LINE__" && Word != "__COUNTER__") ||
        Text.Sources.isInSystemHeader(
            Text.Sources.getSpellingLoc(Name.getLocation())))
      return;
    StringRef &Noted =
        Text.PositionMacros[Text.Sources.getDecomposedExpansionLoc(
            Name.getLocation())];
    // Of the two, only a line can be written out.
    if (Noted != "__COUNTER__")
      Noted = Word;
  }
  void PragmaDirective(SourceLocation At, PragmaIntroducerKind) override {
    static const llvm::Regex Pack("(^|[^A-Za-z0-9_])pack[ \t]*\\(");
    const SourceManager &Sources = Text.Sources;
    if (Sources.isInSystemHeader(At))
      return;
    // Any of the macros that lead to a _Pragma may spell its words.
    for (;; At = Sources.getImmediateMacroCallerLoc(At)) {
      auto [File, Offset] = Sources.getDecomposedSpellingLoc(At);
      if (Pack.match(
              Sources.getBufferData(File).substr(Offset).split('\n').first))
        return Text.PackPragmas.push_back(Sources.getExpansionLoc(At));
      if (At.isFileID())
        return;
    }
  }
  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    Text.Skipped.push_back(Range);
  }
  void If(SourceLocation At, SourceRange, ConditionValueKind Value) override {
    Text.Outcomes[At] = Value == CVK_True;
  }
  void Elif(SourceLocation At, SourceRange, ConditionValueKind Value,
            SourceLocation) override {
    if (Value != CVK_NotEvaluated)
      Text.Outcomes[At] = Value == CVK_True;
  }
  void Ifdef(SourceLocation At, const clang::Token &,
             const MacroDefinition &Macro) override {
    Text.Outcomes[At] = static_cast<bool>(Macro);
  }
  void Ifndef(SourceLocation At, const clang::Token &,
              const MacroDefinition &Macro) override {
    Text.Outcomes[At] = !Macro;
  }

private:
  SourceText &Text;
};

SourceText::SourceText(Preprocessor &Macros, StringRef Appended)
    : Macros(Macros), Sources(Macros.getSourceManager()), Appended(Appended),
      Identifiers(std::make_shared<model::NameHashes>()) {
  Macros.addPPCallbacks(std::make_unique<Listener>(*this));
}

void SourceText::lex(FileID Id, File &Out) {
  Out.Content = Sources.getBufferData(Id);
  for (SourceRange Region : Skipped)
    if (Sources.getFileID(Region.getBegin()) == Id)
      Out.Hidden.emplace_back(Sources.getFileOffset(Region.getBegin()),
                              Sources.getFileOffset(Region.getEnd()));
  const auto SkippedHere = Out.Hidden;
  auto IsSkipped = [&](unsigned Offset) {
    auto After = llvm::upper_bound(SkippedHere, std::pair(Offset, ~0U));
    return After != SkippedHere.begin() && Offset < std::prev(After)->second;
  };

  Lexer Raw(Id, Sources.getBufferOrFake(Id), Sources, Macros.getLangOpts());
  Raw.SetCommentRetentionState(true);
  std::vector<Token> Line;
  std::vector<Token> SkippedNames;
  auto EndDirective = [&] {
    if (Line.size() > 1) {
      auto Spell = [&](const Token &Lexeme) {
        return Out.Content.slice(Lexeme.Begin, Lexeme.End).str();
      };
      Directive Parsed{Line[1].Begin, Spell(Line[1]), ""};
      for (size_t Index = 2; Index < Line.size(); ++Index)
        if (Line[Index].Kind != tok::comment)
          Parsed.Rest += (Line[Index].Begin > Line[Index - 1].End ? " " : "") +
                         Spell(Line[Index]);
      if (Parsed.Keyword == "pragma" && Parsed.Rest != " once" &&
          !IsSkipped(Parsed.Offset))
        llvm::append_range(Out.Tokens, Line);
      else
        Out.Hidden.push_back(
            wholeLines(Out.Content, Line.front().Begin, Line.back().End));
      Out.Directives.push_back(std::move(Parsed));
    }
    Line.clear();
  };
  for (clang::Token Lexed; Raw.LexFromRawLexer(Lexed), Lexed.isNot(tok::eof);) {
    unsigned Begin = Sources.getFileOffset(Lexed.getLocation());
    Token Lexeme{Begin, Begin + Lexed.getLength(), Lexed.getKind(), nullptr};
    if (Lexed.is(tok::raw_identifier))
      Lexeme.Name = Macros.LookUpIdentifierInfo(Lexed);
    if (Lexeme.Name)
      Identifiers->insert(model::hashOfName(Lexeme.Name->getName()));
    if (Lexed.isAtStartOfLine())
      EndDirective();
    if (!Line.empty() || (Lexed.is(tok::hash) && Lexed.isAtStartOfLine())) {
      Line.push_back(Lexeme);
    } else if (!IsSkipped(Begin)) {
      (Lexed.is(tok::comment) ? Out.Comments : Out.Tokens).push_back(Lexeme);
      if (Lexed.is(tok::comment) &&
          markerWord(Out.Content.slice(Begin, Lexeme.End)))
        Out.Hidden.push_back(wholeLines(Out.Content, Begin, Lexeme.End));
    } else if (Lexeme.Name) {
      SkippedNames.push_back(Lexeme);
    } else if (Lexed.is(tok::lesslessless)) {
      llvm::append_range(Out.SkippedLaunches, std::exchange(SkippedNames, {}));
    } else if (Lexed.isOneOf(tok::semi, tok::l_brace)) {
      SkippedNames.clear();
    }
  }
  EndDirective();
  llvm::sort(Out.Hidden);
  std::vector<Range> Apart;
  for (Range Gap : Out.Hidden)
    if (Apart.empty() || Gap.first >= Apart.back().second)
      Apart.push_back(Gap);
    else
      Apart.back().second = std::max(Apart.back().second, Gap.second);
  Out.Hidden = std::move(Apart);
}

SourceText::File &SourceText::file(FileID Id) {
  auto [Entry, IsNew] = Files.try_emplace(Id);
  if (IsNew)
    lex(Id, Entry->second);
  return Entry->second;
}

StringRef SourceText::userContentOf(FileID Id) const {
  StringRef Content = Sources.getBufferData(Id);
  if (Id == Sources.getMainFileID())
    Content.consume_back(Appended);
  return Content;
}

Span SourceText::endOfMainFile() const {
  FileID Main = Sources.getMainFileID();
  unsigned End = userContentOf(Main).rtrim().size();
  return {Main, End, End};
}

void SourceText::describeFiles(model::Unit &Out) {
  for (FileID Id : UserFiles) {
    const File &Read = file(Id);
    if (!Out.Sources.emplace(pathOf(Sources, Id), userContentOf(Id)).second)
      continue;
    for (const Directive &Line : Read.Directives)
      ComparesArchitecture |= Line.Keyword != "ifdef" &&
                              Line.Keyword != "ifndef" &&
                              usesArchitectureValue(Line.Rest);
    if (testsArchitecture(Read.Content))
      for (const Token &Lexeme : Read.SkippedLaunches)
        Out.HostPassLaunches[Lexeme.Name->getName().str()].insert(
            locate(Sources, locationOf(Id, Lexeme.Begin)));
    for (const Token &Comment : Read.Comments) {
      auto Word = markerWord(Read.Content.slice(Comment.Begin, Comment.End));
      if (!Word || *Word == "skip")
        continue;
      Location Where = locate(Sources, locationOf(Id, Comment.Begin));
      if (*Word == "sort")
        Out.SortKeys[Where] =
            keysOf(Read.Content.slice(Comment.Begin, Comment.End));
      if (*Word == "cut" || *Word == "sort")
        Out.CutMarkers.push_back(Where);
      else if (*Word == "team")
        Out.TeamMarkers[Where] =
            lanesOf(Read.Content.slice(Comment.Begin, Comment.End));
      else
        Out.Warnings.push_back({Where, Problem::Marker,
                                "unknown marker 'ksplit: " + *Word + "'",
                                "write 'ksplit: cut', 'ksplit: sort KEY', "
                                "'ksplit: team' or 'ksplit: skip'"});
    }
  }
  for (const auto &Macro : Macros.macros())
    Identifiers->insert(model::hashOfName(Macro.first->getName()));
}

Span SourceText::outerSpan(SourceRange Range) const {
  if (Range.isInvalid())
    return {};
  return exactSpan(Sources.getExpansionRange(Range).getAsRange());
}

Span SourceText::exactSpan(SourceRange Range) const {
  CharSourceRange Bytes = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), Sources, Macros.getLangOpts());
  if (Bytes.isInvalid())
    return {};
  auto [File, Begin] = Sources.getDecomposedLoc(Bytes.getBegin());
  return {File, Begin, Sources.getFileOffset(Bytes.getEnd())};
}

Span SourceText::withAttributes(Span Text, const Decl *Declared) const {
  for (const Attr *Written : Declared->attrs())
    if (Span At = outerSpan(Written->getLocation());
        !Written->isInherited() && Written->getLocation().isMacroID() &&
        At.File == Text.File)
      Text.Begin = std::min(Text.Begin, At.Begin);
  return Text;
}

Span SourceText::withSemicolon(Span Text) {
  if (!Text)
    return Text;
  ArrayRef<Token> Rest = tokens({Text.File, Text.End, ~0U});
  if (!Rest.empty() && Rest.front().Kind == tok::semi &&
      file(Text.File).Content[Text.End - 1] != ';')
    Text.End = Rest.front().End;
  return Text;
}

SourceLocation SourceText::locationOf(FileID File, unsigned Offset) const {
  return Sources.getComposedLoc(File, Offset);
}

model::Anchor SourceText::anchorAfter(Span Text) {
  return {pathOf(Sources, Text.File),
          endOfTrailingComment(withSemicolon(Text)),
          {}};
}

std::string SourceText::text(Span Text, const Edits &Changes) {
  const File &Read = file(Text.File);
  std::string Result;
  unsigned Cursor = Text.Begin;
  auto CopyUpTo = [&](unsigned End) {
    for (auto Change = Changes.lower_bound(Cursor);
         Change != Changes.end() && Change->first < End; ++Change) {
      if (Change->first < Cursor)
        continue;
      Result += Read.Content.slice(Cursor, Change->first);
      Result += Change->second.second;
      Cursor = Change->first + Change->second.first;
    }
    Result += Read.Content.slice(Cursor, End);
    Cursor = std::max(Cursor, End);
  };
  for (auto [Begin, End] : llvm::make_range(
           std::ranges::upper_bound(Read.Hidden, Cursor, {}, &Range::second),
           Read.Hidden.end())) {
    if (Begin >= Text.End)
      break;
    CopyUpTo(std::max(Begin, Cursor));
    for (const auto &[At, Id] :
         includesIn({Text.File, Cursor, std::min(End, Text.End)}))
      Result += text(wholeFile(Id)) + "\n";
    Cursor = End;
  }
  CopyUpTo(Text.End);
  llvm::erase(Result, '\r');
  return Result;
}

ArrayRef<SourceText::Token> SourceText::tokens(Span Text) {
  const std::vector<Token> &Tokens = file(Text.File).Tokens;
  return {
      std::ranges::lower_bound(Tokens, Text.Begin, {}, &Token::Begin).base(),
      std::ranges::lower_bound(Tokens, Text.End, {}, &Token::Begin).base()};
}

unsigned SourceText::endOfTrailingComment(Span Text) {
  const File &Read = file(Text.File);
  auto Following =
      std::ranges::lower_bound(Read.Comments, Text.End, {}, &Token::Begin);
  if (Following == Read.Comments.end() ||
      !Read.Content.slice(Text.End, Following->Begin).ltrim(" \t").empty())
    return Text.End;
  return Read.Content.take_front(Following->End).rtrim('\r').size();
}

bool SourceText::isSkipped(Span Text) {
  const File &Read = file(Text.File);
  unsigned Previous = 0;
  for (const Token &Lexeme : llvm::reverse(tokens({Text.File, 0, Text.Begin})))
    if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace},
                           Lexeme.Kind)) {
      Previous = Lexeme.End;
      break;
    }
  return llvm::any_of(Read.Comments, [&](const Token &Comment) {
    return Comment.Begin >= Previous && Comment.End <= Text.End &&
           markerWord(Read.Content.slice(Comment.Begin, Comment.End)) == "skip";
  });
}

} // namespace ksplit::frontend
