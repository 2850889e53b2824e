#include "frontend/Dialect.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

template <class Attribute> bool hasWritten(const FunctionDecl *Function) {
  const auto *Found = Function->getAttr<Attribute>();
  return Found && !Found->isImplicit() && !Found->isInherited();
}

class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  /// By qualified name and type.
  std::map<std::string, std::vector<const FunctionDecl *>> Functions;

  bool TraverseDecl(Decl *Next) override {
    if (!Next || Next->getASTContext().getSourceManager().isInSystemHeader(
                     Next->getLocation()))
      return true;
    if (const auto *Function = dyn_cast<FunctionDecl>(Next)) {
      Functions[Function->getQualifiedNameAsString() +
                Function->getType().getCanonicalType().getAsString()]
          .push_back(Function);
      return true;
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(Next);
  }
};

/// The three brackets first, and the blanks after them.
void tighten(std::string &Text, StringRef Brackets) {
  size_t At = Brackets.begin() - Text.data();
  std::string Tight(3, Brackets.front());
  Tight.resize(Brackets.size(), ' ');
  std::ranges::copy(Tight, Text.data() + At);
}

} // namespace

std::set<Location> findUnmarkedDefinitions(ASTContext &Context) {
  FunctionFinder Found;
  Found.TraverseDecl(Context.getTranslationUnitDecl());
  std::set<Location> Names;
  for (const auto &[Key, Same] : Found.Functions)
    if (llvm::any_of(Same, hasWritten<CUDADeviceAttr>) &&
        llvm::any_of(Same, [](const FunctionDecl *Each) {
          return !Each->hasAttr<CUDADeviceAttr>() ||
                 (Each->isInvalidDecl() && !Each->hasAttr<CUDAHostAttr>());
        }))
      for (const FunctionDecl *Each : Same)
        Names.insert(locate(Context.getSourceManager(), Each->getLocation()));
  return Names;
}

void markFunctions(CompilerInstance &Compiler, std::set<Location> Names) {
  if (Names.empty())
    return;
  // Clang takes a function's attributes once it has seen what follows its
  // parameters, and before it reads the token after that.
  enum class State { Outside, InDeclarator, AtEnd };
  Compiler.getPreprocessor().setTokenWatcher(
      [&Compiler, Names = std::move(Names),
       Now = State::Outside](const Token &Next) mutable {
        const SourceManager &Sources = Compiler.getSourceManager();
        if (Now == State::AtEnd) {
          Compiler.getSema().CUDA().PopForceHostDevice();
          Now = State::Outside;
        }
        if (Now == State::InDeclarator && Next.isOneOf(tok::l_brace, tok::semi))
          Now = State::AtEnd;
        if (Now == State::Outside && Next.getLocation().isValid() &&
            Next.isOneOf(tok::identifier, tok::kw_operator, tok::tilde) &&
            !Sources.isInSystemHeader(Next.getLocation()) &&
            Names.contains(locate(Sources, Next.getLocation()))) {
          Compiler.getSema().CUDA().PushForceHostDevice();
          Now = State::InDeclarator;
        }
      });
}

std::string withTightLaunches(std::string Text,
                              const std::set<unsigned> &ErrorLines) {
  static const llvm::Regex Launch(
      "(<[ \t]*<[ \t]*<)([^;()]|\\(([^;()]|\\([^;]*\\))*\\))*"
      "(>[ \t]*>[ \t]*>)[ \t\r\n]*\\(");
  llvm::SmallVector<StringRef> Parts;
  for (StringRef Rest = Text; Launch.match(Rest, &Parts);
       Rest = Rest.drop_front(Parts[0].end() - Rest.begin())) {
    unsigned Line =
        StringRef(Text).take_front(Parts[0].begin() - Text.data()).count('\n') +
        1;
    auto Error = ErrorLines.lower_bound(Line);
    if (Error == ErrorLines.end() || *Error > Line + Parts[0].count('\n'))
      continue;
    tighten(Text, Parts[1]);
    tighten(Text, Parts[4]);
  }
  return Text;
}

std::string withEscapedRegisters(StringRef Text,
                                 const std::set<unsigned> &ErrorLines) {
  static const llvm::Regex AfterBlank("^(.*,) (%[a-z]{2}.*)$");
  static const llvm::Regex Indented("^[ \t](.*,)(%[a-z]{2}.*)$");
  std::vector<std::string> Lines;
  for (StringRef Line : llvm::split(Text, '\n')) {
    std::string &Own = Lines.emplace_back(Line);
    for (const llvm::Regex *Form : {&AfterBlank, &Indented})
      while (ErrorLines.contains(Lines.size()) && Form->match(Own))
        Own = Form->sub("\\1%\\2", Own);
  }
  return llvm::join(Lines, "\n");
}

} // namespace ksplit::frontend
