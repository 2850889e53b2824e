#include "frontend/parse/Dialect.h"
#include "frontend/lower/Types.h"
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
  const auto *Match = Function->getAttr<Attribute>();
  return Match && !Match->isImplicit() && !Match->isInherited();
}

class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  /// By qualified name and type.
  std::map<std::string, std::vector<const FunctionDecl *>> Functions;

  bool TraverseDecl(Decl *Declaration) override {
    if (!Declaration ||
        Declaration->getASTContext().getSourceManager().isInSystemHeader(
            Declaration->getLocation()))
      return true;
    if (const auto *Function = dyn_cast<FunctionDecl>(Declaration)) {
      Functions[Function->getQualifiedNameAsString() +
                Function->getType().getCanonicalType().getAsString()]
          .push_back(Function);
      return true;
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }
};

/// The three brackets first, and the blanks after them.
void tighten(std::string &Text, StringRef Brackets) {
  size_t At = Brackets.begin() - Text.data();
  std::string Tight(3, Brackets.front());
  Tight.resize(Brackets.size(), ' ');
  std::ranges::copy(Tight, Text.data() + At);
}

std::set<Location> findUnmarkedDefinitions(ASTContext &Context) {
  FunctionFinder Search;
  Search.TraverseDecl(Context.getTranslationUnitDecl());
  std::set<Location> Names;
  for (const auto &[Key, Same] : Search.Functions)
    if (llvm::any_of(Same, hasWritten<CUDADeviceAttr>) &&
        llvm::any_of(Same, [](const FunctionDecl *Overload) {
          return !Overload->hasAttr<CUDADeviceAttr>() ||
                 (Overload->isInvalidDecl() &&
                  !Overload->hasAttr<CUDAHostAttr>());
        }))
      for (const FunctionDecl *Overload : Same)
        Names.insert(
            locate(Context.getSourceManager(), Overload->getLocation()));
  return Names;
}

/// The selector before the name that \p Error asks a `template` for, which may
/// be in the body of a macro.
std::optional<Location> findSelectorOf(const ParseError &Error,
                                       ASTContext &Context) {
  static const llvm::Regex Missing(
      "'template' keyword.* '([A-Za-z_0-9]+)'|member function must be "
      "called|overloaded function could not be resolved");
  SmallVector<StringRef, 2> Parts;
  if (!Missing.match(Error.Message, &Parts))
    return std::nullopt;
  const SourceManager &Sources = Context.getSourceManager();
  const LangOptions &Language = Context.getLangOpts();
  // Clang points at the name, or at the start of its qualifier.
  std::optional<Token> Before = Lexer::findPreviousToken(
      Sources.getSpellingLoc(Error.At), Sources, Language, false);
  while (Before) {
    std::optional<Token> Lexeme =
        Lexer::findNextToken(Before->getLocation(), Sources, Language);
    if (!Lexeme || Lexeme->isOneOf(tok::semi, tok::eof))
      break;
    if (Before->isOneOf(tok::coloncolon, tok::period, tok::arrow) &&
        Lexeme->is(tok::raw_identifier) &&
        (Parts[1].empty() || Lexeme->getRawIdentifier() == Parts[1]))
      if (auto Open =
              Lexer::findNextToken(Lexeme->getLocation(), Sources, Language);
          Open && Open->is(tok::less))
        return locate(Sources, Before->getLocation());
    Before = Lexeme;
  }
  return std::nullopt;
}

/// Sees each token as the parser takes it.
class Supplier {
public:
  Supplier(CompilerInstance &Compiler, const Omissions &Missing)
      : Compiler(Compiler), Missing(Missing) {}

  void operator()(const Token &Lexeme) {
    if (Now == State::AtEnd) {
      Compiler.getSema().CUDA().PopForceHostDevice();
      Now = State::Outside;
    }
    if (Now == State::InDeclarator && Lexeme.isOneOf(tok::l_brace, tok::semi))
      Now = State::AtEnd;
    if (Now == State::Outside &&
        Lexeme.isOneOf(tok::identifier, tok::kw_operator, tok::tilde) &&
        isAmong(Lexeme.getLocation(), Missing.DeviceFunctions)) {
      Compiler.getSema().CUDA().PushForceHostDevice();
      Now = State::InDeclarator;
    }
    if (Lexeme.isOneOf(tok::coloncolon, tok::period, tok::arrow) &&
        isAmong(
            Compiler.getSourceManager().getSpellingLoc(Lexeme.getLocation()),
            Missing.TemplateKeywords))
      supplyTemplate(Lexeme.getLocation());
  }

private:
  bool isAmong(SourceLocation At, const std::set<Location> &Places) const {
    const SourceManager &Sources = Compiler.getSourceManager();
    return At.isValid() && !Sources.isInSystemHeader(At) &&
           Places.contains(locate(Sources, At));
  }

  void supplyTemplate(SourceLocation At) {
    Preprocessor &Macros = Compiler.getPreprocessor();
    auto *Keyword = new (Macros.getPreprocessorAllocator()) Token;
    Keyword->startToken();
    Keyword->setKind(tok::kw_template);
    Keyword->setIdentifierInfo(Macros.getIdentifierInfo("template"));
    Keyword->setLocation(At);
    Macros.EnterTokenStream(*Keyword, /*DisableMacroExpansion=*/true,
                            /*IsReinject=*/false);
  }

  // Clang takes a function's attributes once it has seen what follows its
  // parameters, and before it reads the token after that.
  enum class State { Outside, InDeclarator, AtEnd };

  CompilerInstance &Compiler;
  const Omissions &Missing;
  State Now = State::Outside;
};

} // namespace

Omissions findOmissions(ASTContext &Context, ArrayRef<ParseError> Errors) {
  Omissions Omitted{findUnmarkedDefinitions(Context)};
  for (const ParseError &Error : Errors)
    if (std::optional<Location> Selector = findSelectorOf(Error, Context))
      Omitted.TemplateKeywords.insert(*Selector);
  return Omitted;
}

std::function<void(const Token &)> supplyOmissions(CompilerInstance &Compiler,
                                                   const Omissions &Missing) {
  if (Missing == Omissions())
    return [](const Token &) {};
  return Supplier(Compiler, Missing);
}

void answerClosureTraits(TagDecl *Completed) {
  const auto *Question = dyn_cast<ClassTemplateSpecializationDecl>(Completed);
  if (!Question || Question->getName() != "__ksplit_closure")
    return;
  QualType Type = Question->getTemplateArgs()[0].getAsType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->isLambda() || !holdsHostLambda(Type))
    return;
  auto IsWritten = [](const Attr *Side) { return Side && !Side->isImplicit(); };
  const CXXMethodDecl *Operator = Class->getLambdaCallOperator();
  if (!IsWritten(Operator->getAttr<CUDADeviceAttr>()))
    return;
  StringRef Answer = IsWritten(Operator->getAttr<CUDAHostAttr>())
                         ? "__host_device"
                         : "__device";
  ASTContext &Context = Completed->getASTContext();
  auto *Value = Question->lookup(&Context.Idents.get(Answer))
                    .find_first<EnumConstantDecl>();
  llvm::APSInt One = Value->getInitVal();
  Value->setInitVal(Context, ++One);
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

std::string withClangsSequences(std::string Text) {
  static const llvm::Regex Sequence(
      "([A-Za-z0-9_:]+) *< *([A-Za-z0-9_:]+) *, *__integer_pack *\\(([^()\n]+)"
      "\\) *\\.\\.\\. *>");
  for (llvm::SmallVector<StringRef> Parts; Sequence.match(Text, &Parts);) {
    std::string Respelled = ("__make_integer_seq<" + Parts[1] + "," + Parts[2] +
                             "," + Parts[3] + ">")
                                .str();
    Respelled.resize(Parts[0].size(), ' ');
    Text.replace(Parts[0].data() - Text.data(), Parts[0].size(), Respelled);
  }
  return Text;
}

std::string withEscapedRegisters(StringRef Text,
                                 const std::set<unsigned> &ErrorLines) {
  static const llvm::Regex AfterBlank("^(.*,) (%[a-z]{2}.*)$");
  static const llvm::Regex Indented("^[ \t](.*,)(%[a-z]{2}.*)$");
  std::vector<std::string> Lines;
  for (StringRef Line : llvm::split(Text, '\n')) {
    std::string &Respelled = Lines.emplace_back(Line);
    for (const llvm::Regex *Form : {&AfterBlank, &Indented})
      while (ErrorLines.contains(Lines.size()) && Form->match(Respelled))
        Respelled = Form->sub("\\1%\\2", Respelled);
  }
  return llvm::join(Lines, "\n");
}

} // namespace ksplit::frontend
