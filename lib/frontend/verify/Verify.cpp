#include "frontend/verify/Verify.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/parse/Inspection.h"
#include "frontend/verify/Comparison.h"
#include "frontend/verify/Excerpts.h"
#include "frontend/verify/TypeNames.h"
#include "clang/AST/StmtCXX.h"

namespace ksplit::frontend {
using namespace clang;
using model::Mark;
using model::Piece;

namespace {

/// The functions of one parse, each outlined once.
class Functions {
public:
  explicit Functions(ArrayRef<const FunctionDecl *> Kernels) {
    for (const FunctionDecl *Function : Kernels)
      if (!Function->isInvalidDecl())
        ByName[mangledName(Function)] = Function;
  }

  /// Those of Kernel::Functions; null for one that is missing.
  std::vector<const FunctionDecl *> of(const model::Kernel &Kernel) {
    const FunctionDecl *Root = ByName.lookup(Kernel.Functions.front());
    if (Root && Searched.insert(Root).second)
      addCallees(Root);
    std::vector<const FunctionDecl *> Reached;
    for (const std::string &Name : Kernel.Functions)
      Reached.push_back(ByName.lookup(Name));
    return Reached;
  }

  const Outline &outline(const FunctionDecl *Function) {
    return Outlines.try_emplace(Function, Function).first->second;
  }

private:
  void addCallees(const FunctionDecl *Root) {
    for (const FunctionDecl *Function : reachableFrom(Root)) {
      if (!Function->hasBody())
        continue;
      ByName.try_emplace(mangledName(Function), Function);
      // A virtual call may have been resolved to one that overrides.
      anyBelow(Function->getBody(), [&](const Stmt *Code) {
        const auto *Call = dyn_cast<CallExpr>(Code);
        if (const FunctionDecl *Final = Call ? overriderOf(Call) : nullptr;
            Final && Searched.insert(Final).second)
          addCallees(Final);
        return false;
      });
    }
  }

  static const FunctionDecl *overriderOf(const CallExpr *Call) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
    if (!Method || !Method->isVirtual())
      return nullptr;
    const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
    return Method->getDevirtualizedMethod(
        Member ? Member->getImplicitObjectArgument() : Call->getArg(0), false);
  }

  llvm::StringMap<const FunctionDecl *> ByName;
  llvm::DenseSet<const FunctionDecl *> Searched;
  std::map<const FunctionDecl *, Outline> Outlines;
};

const Expr *partOf(const Stmt *Loop, Piece Kind) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return Kind == Piece::Test ? For->getCond() : For->getInc();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Loop))
    return Kind == Piece::Test ? Range->getCond() : Range->getInc();
  const auto *While = dyn_cast<WhileStmt>(Loop);
  return While ? While->getCond() : cast<DoStmt>(Loop)->getCond();
}

class Verifier {
public:
  Verifier(const Inspection &Parsed, Functions &Index, const Draft &Printed)
      : Parsed(Parsed), Sources(Parsed.Text.sources()), Index(Index),
        Printed(Printed), Writers(Index.of(*Printed.Kernel)) {}

  std::vector<Mismatch> run() {
    std::vector<const FunctionDecl *> Stages;
    for (const FunctionDecl *Function : Parsed.Kernels)
      if (const auto *Space =
              dyn_cast<NamespaceDecl>(Function->getDeclContext());
          Space && Space->getName() == Printed.Namespace) {
        Home = Space;
        Stages.push_back(Function);
      }
    if (!Home)
      Home = findHome(Parsed.Context.getTranslationUnitDecl());
    if (Home)
      readMarks();
    // The tree of code with an error has gaps.
    if (Faults.empty() && Stages.size() != Printed.Stages)
      add({{}, {}, "Clang would not find all the code"}, nullptr);
    if (!Faults.empty())
      return std::move(Faults);
    for (auto [At, Declaration] : findHiddenTypes(
             Home, [&](SourceLocation At) { return markAround(At); }))
      add({{},
           At,
           "'" + Declaration->getNameAsString() + "' would mean another type",
           Declaration},
          nullptr);
    for (const FunctionDecl *Stage : Stages)
      compareStage(Stage);
    return std::move(Faults);
  }

private:
  const NamespaceDecl *findHome(const DeclContext *Scope) const {
    for (const Decl *Item : Scope->decls()) {
      const auto *Space = dyn_cast<NamespaceDecl>(Item);
      if (Space && Space->getName() == Printed.Namespace)
        return Space;
      if (isa<NamespaceDecl, LinkageSpecDecl>(Item))
        if (const NamespaceDecl *Inner = findHome(cast<DeclContext>(Item)))
          return Inner;
    }
    return nullptr;
  }

  StringRef textOf(SourceRange Range) const {
    Span Bytes = Parsed.Text.outerSpan(Range);
    return Bytes
               ? Sources.getBufferData(Bytes.File).slice(Bytes.Begin, Bytes.End)
               : "";
  }

  bool isInDraft(SourceLocation At) const {
    return At.isValid() &&
           Sources.isPointWithin(Sources.getExpansionLoc(At),
                                 Home->getBeginLoc(), Home->getEndLoc());
  }

  /// Also takes the errors that are in the draft, or that it led to.
  void readMarks() {
    Marks = model::marksIn(textOf(Home->getSourceRange()));
    llvm::erase_if(
        Marks, [](const Mark &Marked) { return Marked.Kind == Piece::Result; });
    for (const TracedError &Error : Parsed.Errors)
      if (auto At = llvm::find_if(
              Error.Trace,
              [&](SourceLocation Step) { return isInDraft(Step); });
          At != Error.Trace.end())
        add({{}, *At, "Clang would reject this: " + Error.Message},
            markAround(*At));
  }

  const Mark *markAround(SourceLocation At) const {
    unsigned Offset = Sources.getDecomposedExpansionLoc(At).second -
                      Sources.getFileOffset(Home->getBeginLoc());
    auto Following = llvm::partition_point(
        Marks, [&](const Mark &Marked) { return Marked.End <= Offset; });
    return Following != Marks.end() && Following->Begin <= Offset ? &*Following
                                                                  : nullptr;
  }

  /// Those on the line of \p At, and those in the declarations that ksplit
  /// wrote, which any use may depend on.
  std::set<std::string> suspectsAt(SourceLocation At) const {
    auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
    StringRef Content = Sources.getBufferData(File);
    size_t Begin = Content.rfind('\n', Offset);
    size_t End = Content.find('\n', Offset);
    std::set<std::string> Names;
    for (const SourceText::Token &Lexeme :
         Parsed.Text.tokens(Parsed.Text.outerSpan(Home->getSourceRange())))
      if (Lexeme.Name && Lexeme.Name->getTokenID() == tok::identifier &&
          ((Lexeme.Begin > Begin && Lexeme.Begin < End) ||
           !markAround(Parsed.Text.locationOf(File, Lexeme.Begin))))
        Names.insert(Lexeme.Name->getName().str());
    return Names;
  }

  Location whereIs(const Difference &Fault, const Mark *Within) const {
    const FunctionDecl *Writer =
        Within ? Writers[Within->From.Function] : nullptr;
    SourceLocation At = Fault.InSource;
    if (!Writer)
      return Printed.Kernel->Where;
    if (positionIn(Writer, At).empty())
      At = Sources.getExpansionLoc(Writer->getBody()->getBeginLoc())
               .getLocWithOffset(static_cast<int>(Within->From.Begin.front()));
    // The drafts before it have moved its lines, but not its function's.
    Location Where = locate(Sources, At);
    Location Body = locate(Sources, Writer->getBody()->getBeginLoc());
    if (Where.File == Body.File)
      Where.Line +=
          Printed.Kernel->BodyLines[Within->From.Function] - Body.Line;
    return Where;
  }

  void add(const Difference &Fault, const Mark *Within) {
    // Each costs a search of the draft, and a retry finds the rest.
    constexpr size_t MostMismatches = 100;
    if (Faults.size() == MostMismatches)
      return;
    Mismatch &Added = Faults.emplace_back();
    Added.HasTables = Printed.HasTables;
    Added.HasExcerpts = Printed.HasExcerpts;
    Added.Function = Within ? Within->From.Function : 0;
    Added.Cause = {whereIs(Fault, Within), Problem::Meaning,
                   "in a stage, " + Fault.What,
                   Added.Function == 0
                       ? "give what it names a name of its own, and define the "
                         "kernel's callees before the kernel"
                       : "declare before this function all that the kernel "
                         "sees of what it uses, or cut in the caller"};
    if (Fault.Meant && Fault.Meant->getIdentifier())
      Added.Names = {Fault.Meant->getNameAsString()};
    else if (isInDraft(Fault.InStage))
      Added.Names = suspectsAt(Fault.InStage);
  }

  void compareStage(const FunctionDecl *Stage) {
    std::vector<Mark> Pieces =
        model::marksIn(textOf(Stage->getBody()->getSourceRange()));
    std::vector<Mark> Results;
    llvm::copy_if(Pieces, std::back_inserter(Results), [](const Mark &Marked) {
      return Marked.Kind == Piece::Result;
    });
    Outline StageOutline(Stage);
    Comparison Walk(Stage, Results);
    for (const Mark &Marked : Pieces) {
      if (Marked.Kind == Piece::Result)
        continue;
      comparePiece(Marked, StageOutline, Walk);
      for (const Difference &Fault : std::exchange(Walk.Differences, {}))
        add(Fault, &Marked);
    }
    for (auto [Original, Copy] : Walk.Imported)
      if (auto Fault =
              compareExcerpt(*Printed.Kernel, mangledName(Original), Copy))
        Faults.push_back({.Cause = *Fault, .HasExcerpts = true});
  }

  bool comparePiece(const Mark &Piece, const Outline &Stage, Comparison &Walk) {
    const FunctionDecl *Writer = Writers[Piece.From.Function];
    if (!Writer)
      return Walk.differ(SourceLocation(), {},
                         "Clang would not find all the code");
    Walk.enter(Writer);
    const Outline &Source = Index.outline(Writer);
    std::vector<const Outline::Part *> Copies =
        Stage.within({Piece.Begin}, {Piece.End});
    if (Piece.From.Element)
      return compareElement(Source.within(Piece.From.Begin, Piece.From.End),
                            *Piece.From.Element, Copies, Walk);
    if (Piece.Kind == Piece::Whole)
      return compareParts(Source.within(Piece.From.Begin, Piece.From.End),
                          Copies, Walk);
    const Stmt *Loop = Source.loopWithin(Piece.From.Begin, Piece.From.End);
    const Stmt *Copy = Stage.loopWithin({Piece.Begin}, {Piece.End});
    if (Loop && Copy && Piece.Kind == Piece::Header)
      return Walk.compareHeader(Loop, Copy);
    if (!Loop || Piece.Kind == Piece::Header || Copies.size() > 1)
      return Walk.differ({}, {});
    const Expr *Part = partOf(Loop, Piece.Kind);
    if (Copies.empty())
      return !Part || Walk.differ(Part->getExprLoc(), {});
    const auto *While = dyn_cast<WhileStmt>(Loop);
    if (While && While->getConditionVariable() && Copies.front()->Declared)
      return Walk.comparePart({nullptr, While->getConditionVariable()},
                              *Copies.front());
    // A condition with calls has moved into the body.
    return isa_and_nonnull<CXXBoolLiteralExpr>(Copies.front()->Code) ||
           Walk.compareAlone(Part, *Copies.front());
  }

  bool compareElement(ArrayRef<const Outline::Part *> Source, unsigned Index,
                      ArrayRef<const Outline::Part *> Copies,
                      Comparison &Walk) const {
    std::vector<const Expr *> Elements;
    for (const Outline::Part *Repeated : Source)
      if (const auto *Value = dyn_cast_or_null<Expr>(Repeated->Code))
        llvm::append_range(Elements, operandsOfFold(Value, Sources));
    if (Index >= Elements.size() || Copies.size() != 1)
      return Walk.differ({}, {});
    return Walk.compareAlone(Elements[Index], *Copies.front());
  }

  static bool compareParts(ArrayRef<const Outline::Part *> Source,
                           ArrayRef<const Outline::Part *> Copies,
                           Comparison &Walk) {
    // A macro that writes a call may use one argument for several parameters.
    if (Copies.size() == 1 && Source.size() > 1 &&
        Source.front()->First == Source.back()->First)
      return llvm::any_of(Source, [&](const Outline::Part *Use) {
        Walk.Differences.clear();
        return Walk.comparePart(*Use, *Copies.front());
      });
    if (Source.size() != Copies.size())
      return Walk.differ({}, {});
    bool IsSame = true;
    for (auto [Original, Copy] : llvm::zip(Source, Copies))
      IsSame &= Walk.comparePart(*Original, *Copy);
    return IsSame;
  }

  const Inspection &Parsed;
  const SourceManager &Sources;
  Functions &Index;
  const Draft &Printed;
  std::vector<const FunctionDecl *> Writers;
  const NamespaceDecl *Home = nullptr;
  /// From the start of Home.
  std::vector<Mark> Marks;
  std::vector<Mismatch> Faults;
};

} // namespace

llvm::Expected<std::vector<std::vector<Mismatch>>>
verify(const toolchain::Compilation &How, const toolchain::Implied &Settings,
       const FileContents &Texts, ArrayRef<Draft> Drafts) {
  std::vector<std::vector<Mismatch>> Mismatches;
  if (llvm::Error Failure =
          inspect(How, Settings, Texts, [&](const Inspection &Parsed) {
            Mismatches.clear();
            Functions Index(Parsed.Kernels);
            for (const Draft &Stages : Drafts)
              Mismatches.push_back(Verifier(Parsed, Index, Stages).run());
          }))
    return Failure;
  return Mismatches;
}

} // namespace ksplit::frontend
