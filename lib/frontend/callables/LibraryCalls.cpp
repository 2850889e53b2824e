#include "frontend/callables/LibraryCalls.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

model::Insertion insertionAt(SourceText &Text, FileID File, unsigned Offset) {
  return {locate(Text.sources(), Text.locationOf(File, 0)).File, Offset};
}

/// The start of the line with \p Offset, or of the first that leads on to it.
unsigned startOfLine(StringRef Content, unsigned Offset) {
  StringRef Before = Content.take_front(Offset);
  do
    Before = Before.take_front(Before.rtrim("\r\n").rfind('\n') + 1);
  while (Before.rtrim("\r\n").ends_with("\\"));
  return Before.size();
}

/// Before the outermost declaration around \p Function, and its comments. None
/// if that does not start its line.
std::optional<model::Insertion> placeBefore(const FunctionDecl *Function,
                                            SourceText &Text) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  const Decl *Outermost = Pattern ? Pattern : Function;
  while (!Outermost->getLexicalDeclContext()->isTranslationUnit())
    Outermost = cast<Decl>(Outermost->getLexicalDeclContext());
  Span Start = Text.outerSpan(Outermost->getBeginLoc());
  if (!Start)
    return std::nullopt;
  ArrayRef<SourceText::Token> Earlier =
      Text.tokens({Start.File, 0, Start.Begin});
  StringRef Content = Text.sources().getBufferData(Start.File);
  // Its template heads and attributes follow the declaration before it.
  unsigned First = Start.Begin;
  for (; !Earlier.empty() && Earlier.back().Kind != tok::semi &&
         Earlier.back().Kind != tok::r_brace &&
         !Content.slice(Earlier.back().End, First).contains('#');
       Earlier = Earlier.drop_back())
    First = Earlier.back().Begin;
  StringRef Before = Content.take_front(First).rtrim(" \t");
  if (!Before.ends_with("\n"))
    return std::nullopt;
  for (StringRef Line;
       Line = Before.drop_back().rsplit('\n').second, Line.starts_with("//");)
    Before = Before.drop_back(Line.size() + 1);
  return insertionAt(Text, Start.File, Before.size());
}

} // namespace

model::LibraryCall placeCall(const Handover &Found, SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  const auto *Name =
      cast<DeclRefExpr>(Found.Call->getCallee()->IgnoreImpCasts());
  model::LibraryCall Placed{locate(Sources, Name->getBeginLoc())};
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    Placed.Obstacle = {Placed.Where, Problem::Launch,
                       (Why + ", so this call runs the original").str(),
                       Remedy.str()};
    return Placed;
  };
  if (!Found.Caller || Found.Caller->hasAttr<CUDAGlobalAttr>() ||
      Found.Caller->hasAttr<CUDADeviceAttr>())
    return Refuse("it is not in a function of the host alone",
                  "move it into one");
  if (llvm::any_of(Found.Call->arguments(), [](const Expr *Argument) {
        Argument = Argument->IgnoreUnlessSpelledInSource();
        const auto *Built = dyn_cast<CXXConstructExpr>(Argument);
        return isa<InitListExpr>(Argument) || Argument->refersToBitField() ||
               (Built && Built->isListInitialization() &&
                !isa<CXXTemporaryObjectExpr>(Built));
      }))
    return Refuse("an argument is a braced list or a bit-field",
                  "keep that argument in a variable");

  auto Spelled = [&](SourceLocation At) {
    At = Sources.getSpellingLoc(At);
    return Sources.isWrittenInScratchSpace(At) || Sources.isInSystemHeader(At)
               ? Span()
               : Text.exactSpan(At);
  };
  // An argument may be a macro, and `>>` has no place of its own.
  Span Whole = Text.exactSpan(Name->getSourceRange());
  Span Word = Spelled(Name->getLocation());
  bool IsInDefinition = !Whole.contains(Word);
  if (IsInDefinition) {
    Span First = Spelled(Name->getBeginLoc());
    Span Last = Spelled(Name->getEndLoc());
    Whole = {First.File, First.Begin, Last.End};
    if (First && (!Whole.contains(Last) || Sources.getBufferData(Whole.File)
                                               .slice(Whole.Begin, Whole.End)
                                               .contains('\n')))
      Whole = {};
  }
  if (!Word || !Whole.contains(Word))
    return Refuse("a macro pieces its name together", "write the name out");
  std::optional<model::Insertion> Include = placeBefore(Found.Caller, Text);
  if (!Include)
    return Refuse("no #include can stand before its function",
                  "start the outermost declaration on a line of its own");
  Placed.Where = locate(Sources, Text.locationOf(Whole.File, Whole.Begin));
  Placed.Begin = Whole.Begin;
  Placed.NameBegin = Word.Begin;
  Placed.End = Whole.End;
  Placed.Includes = {*Include};
  // Any file that has the macro must have the description's names.
  if (IsInDefinition)
    Placed.Includes.push_back(insertionAt(
        Text, Whole.File,
        startOfLine(Sources.getBufferData(Whole.File), Whole.Begin)));
  return Placed;
}

} // namespace ksplit::frontend
