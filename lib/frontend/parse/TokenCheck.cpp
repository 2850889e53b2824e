#include "frontend/parse/TokenCheck.h"
#include "clang/Basic/CharInfo.h"

namespace ksplit::frontend {
using namespace clang;
using toolchain::Lines;
using toolchain::Preprocessed;

namespace {

constexpr char Wildcard = '\1';

std::string withoutBlanks(StringRef Text) {
  std::string Tight;
  llvm::copy_if(Text, std::back_inserter(Tight),
                [](char Letter) { return !isWhitespace(Letter); });
  return Tight;
}

bool matches(StringRef Pattern, StringRef Text) {
  SmallVector<StringRef> Parts;
  Pattern.split(Parts, Wildcard);
  if (Parts.size() == 1)
    return Pattern == Text;
  if (!Text.consume_front(Parts.front()) || !Text.consume_back(Parts.back()))
    return false;
  for (StringRef Part : ArrayRef(Parts).drop_front().drop_back()) {
    size_t At = Text.find(Part);
    if (At == StringRef::npos)
      return false;
    Text = Text.drop_front(At + Part.size());
  }
  return true;
}

std::string loosened(StringRef Pattern) {
  std::string Loose(1, Wildcard);
  for (char Letter : Pattern)
    (Loose += Letter) += Wildcard;
  return Loose;
}

struct Line {
  unsigned Number;
  std::string Pattern;
  std::string Text;
};

bool matchTogether(ArrayRef<Line> Run) {
  std::string Pattern;
  std::string Text;
  for (const Line &Row : Run) {
    Pattern += Row.Pattern;
    Text += Row.Text;
  }
  return matches(Pattern, withoutBlanks(Text));
}

/// The two may put the end of a macro's invocation, or of a long token, on
/// different lines. So lines that differ are tried again together, and with
/// their neighbours.
std::vector<Line> differingLines(const Lines &Patterns, const Lines &Texts) {
  std::map<unsigned, Line> ByNumber;
  for (const auto &[Number, Pattern] : Patterns)
    ByNumber[Number] = {Number, Pattern, ""};
  for (const auto &[Number, Text] : Texts)
    ByNumber.try_emplace(Number, Line{Number}).first->second.Text = Text;
  auto Ordered = llvm::to_vector(llvm::make_second_range(ByNumber));

  std::vector<Line> Differing;
  for (size_t Begin = 0; Begin < Ordered.size(); ++Begin) {
    size_t End = Begin;
    while (End < Ordered.size() && !matchTogether(Ordered[End]))
      ++End;
    if (End == Begin)
      continue;
    size_t Before = Begin == 0 ? 0 : Begin - 1;
    ArrayRef<Line> Run = ArrayRef(Ordered).slice(Begin, End - Begin);
    // A neighbour's wildcard must not swallow a line that only nvcc has.
    bool IsClangsToo = !Run.back().Pattern.empty();
    if (!matchTogether(Run) &&
        !(IsClangsToo &&
          matchTogether(ArrayRef(Ordered).slice(Before, End - Before))))
      llvm::append_range(Differing, Run);
    Begin = End;
  }
  return Differing;
}

const Lines &linesOf(const Preprocessed &Pass, const std::string &Path) {
  static const Lines None;
  auto Entry = Pass.find(Path);
  return Entry == Pass.end() ? None : Entry->second.Text;
}

} // namespace

TokenCheck::File &TokenCheck::fileAt(PresumedLoc At) {
  File *&Cached = ByName[At.getFilename()];
  if (!Cached)
    Cached = &Files[canonicalPath(At.getFilename(), View.compilation().Folder)];
  return *Cached;
}

void TokenCheck::FileChanged(SourceLocation At, FileChangeReason,
                             SrcMgr::CharacteristicKind, FileID) {
  FileID Id = Sources.getFileID(At);
  if (Sources.getFileEntryRefForID(Id) && !View.isClangs(At))
    fileAt(Sources.getPresumedLoc(At)).Id = Id;
}

void TokenCheck::MacroExpands(const Token &Name,
                              const MacroDefinition &Definition, SourceRange,
                              const MacroArgs *) {
  const MacroInfo *Macro = Definition.getMacroInfo();
  SourceLocation At = Sources.getExpansionLoc(Name.getLocation());
  if (!Macro->tokens_empty() || Macro->isBuiltinMacro() || View.isClangs(At) ||
      !View.isClangs(Macro->getDefinitionLoc()))
    return;
  PresumedLoc Where = Sources.getPresumedLoc(At);
  fileAt(Where).LooseLines.insert(Where.getLine());
}

bool TokenCheck::isWrittenByClang(const Token &Lexeme) const {
  SourceLocation At = Lexeme.getLocation();
  SourceLocation Spelled = Sources.getSpellingLoc(At);
  if (!Sources.isWrittenInScratchSpace(Spelled))
    return View.isClangs(Spelled);
  // __FILE__, __LINE__ and quoted arguments.
  if (Lexeme.isLiteral())
    return true;
  // A pasted token, by the macro that pasted it.
  while (Sources.isMacroArgExpansion(At))
    At = Sources.getImmediateSpellingLoc(At);
  return View.isClangs(Sources.getSpellingLoc(
      Sources.getImmediateExpansionRange(At).getBegin()));
}

void TokenCheck::record(const Token &Lexeme) {
  if (Lexeme.isAnnotation() || Lexeme.isOneOf(tok::eof, tok::eod))
    return;
  SourceLocation At = Sources.getExpansionLoc(Lexeme.getLocation());
  if (View.isClangs(At))
    return;
  SmallString<32> Buffer;
  StringRef Spelling = Macros.getSpelling(Lexeme, Buffer);
  // Dialect.h supplies these.
  if (Lexeme.is(tok::kw_template) && Lexeme.getLength() == 0)
    return;
  PresumedLoc Where = Sources.getPresumedLoc(At);
  std::string &Pattern = fileAt(Where).Text[Where.getLine()];
  // GCC escapes accents in names, and a raw string may look like directives.
  if (isWrittenByClang(Lexeme) || Spelling.contains('\n') ||
      (Lexeme.getIdentifierInfo() && !llvm::isASCII(Spelling)))
    Pattern += Wildcard;
  else
    Pattern += withoutBlanks(Spelling);
}

ParseError TokenCheck::difference(const File &Source, unsigned Line,
                                  StringRef NvccText) const {
  ParseError Error{Sources.translateLineCol(Source.Id, std::max(Line, 1U), 1),
                   "nvcc compiles other code here than ksplit has read"};
  Error.IsDifference = true;
  Error.Remedy = "choose this code by a macro of your own, and not by what the "
                 "compiler supports";
  auto IsInName = [](char Letter) { return isAsciiIdentifierContinue(Letter); };
  while (!(NvccText = NvccText.drop_until(IsInName)).empty()) {
    StringRef Word = NvccText.take_while(IsInName);
    NvccText = NvccText.drop_front(Word.size());
    const IdentifierInfo *Name = Macros.getIdentifierInfo(Word);
    Error.HasOperator |= Word == "operator";
    if (Name->getTokenID() == tok::identifier && !isDigit(Word.front()) &&
        !Word.starts_with("__"))
      Error.Names.insert(Name);
  }
  return Error;
}

/// An #include leaves no token on its own line.
void TokenCheck::compareIncludes(const Preprocessed &Nvccs,
                                 std::vector<ParseError> &Errors) const {
  for (const auto &[Path, Included] : Nvccs) {
    auto Includer = Files.find(Included.IncludedAt.File);
    if (Includer == Files.end() || Files.contains(Path) ||
        View.comesWithCompiler(Path, readFileOrNothing(Path)))
      continue;
    OptionalFileEntryRef Entry =
        Sources.getFileManager().getOptionalFileRef(Path);
    if (Entry && Sources.translateFile(*Entry).isValid())
      continue;
    Errors.push_back(
        difference(Includer->second, Included.IncludedAt.Line,
                   llvm::join(llvm::make_second_range(Included.Text), " ")));
  }
}

void TokenCheck::comparePasses(const Preprocessed &First,
                               const Preprocessed &Other,
                               const toolchain::DevicePass &Pass,
                               TokenDifferences &Out) const {
  const toolchain::DevicePass &Newest = View.settings().Passes.front();
  for (const auto &[Path, Read] : Files) {
    Lines Patterns = linesOf(First, Path);
    for (std::string &Text : llvm::make_second_range(Patterns))
      Text = withoutBlanks(Text);
    for (const Line &Row : differingLines(Patterns, linesOf(Other, Path))) {
      Out.AmongArchitectures = true;
      if (Pass.Number != Newest.Number)
        continue;
      Out.Errors.push_back(difference(Read, Row.Number, Row.Text));
      Out.Errors.back().Message =
          "this line differs between sm_" + Newest.Architecture + " and sm_" +
          Pass.Architecture + ", which a wrapper cannot tell apart";
      Out.Errors.back().Remedy = "build for only one of the two";
    }
  }
  for (const auto &[Path, Included] : Other)
    Out.AmongArchitectures |=
        Files.contains(Included.IncludedAt.File) && !First.contains(Path);
}

TokenDifferences TokenCheck::compare() {
  TokenDifferences Differences;
  ArrayRef<toolchain::DevicePass> Passes = View.settings().Passes;
  for (size_t Index = 0; Index < Passes.size(); ++Index)
    if (const auto *Cause =
            std::get_if<Diagnostic>(&View.preprocessed(Index))) {
      Differences.Errors.push_back(
          {Sources.getLocForStartOfFile(Sources.getMainFileID()),
           "nvcc's preprocessor fails: " + Cause->Message, true});
      return Differences;
    }
  const auto &First = std::get<Preprocessed>(View.preprocessed(0));
  for (auto &[Path, Read] : Files) {
    for (unsigned Number : Read.LooseLines)
      Read.Text[Number] = loosened(Read.Text[Number]);
    for (const Line &Row : differingLines(Read.Text, linesOf(First, Path)))
      Differences.Errors.push_back(difference(Read, Row.Number, Row.Text));
  }
  compareIncludes(First, Differences.Errors);
  for (size_t Index = 1; Index < Passes.size(); ++Index)
    comparePasses(First, std::get<Preprocessed>(View.preprocessed(Index)),
                  Passes[Index], Differences);
  return Differences;
}

} // namespace ksplit::frontend
