#include "frontend/excerpts/Excerpts.h"
#include "frontend/excerpts/Meaning.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/state/VariableTable.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

using NameSet = llvm::DenseSet<const IdentifierInfo *>;

/// Declarations at namespace scope that share their text, as in
/// `const struct Rule { int a; } first = {1}, second = {2};`.
struct Group {
  Span Text;
  std::vector<const NamedDecl *> Declares;
  bool IsNeeded = false;
};

const NamedDecl *withoutTemplate(const NamedDecl *Declared) {
  const auto *Template = dyn_cast<TemplateDecl>(Declared);
  return Template && Template->getTemplatedDecl() ? Template->getTemplatedDecl()
                                                  : Declared;
}

/// Where that is, a header or the source file, decides whether another file
/// has it too. Null if it is not to be copied at all.
const Decl *definitionOf(const NamedDecl *Declared) {
  Declared = withoutTemplate(Declared);
  if (const auto *Variable = dyn_cast<VarDecl>(Declared))
    return isConstant(Variable) && Variable->hasInit() &&
                   (!Variable->isExternallyVisible() || Variable->isInline() ||
                    Variable->isTemplated())
               ? Variable
               : nullptr;
  if (const auto *Tag = dyn_cast<TagDecl>(Declared))
    return Tag->getDefinition() ? Tag->getDefinition() : Tag;
  const auto *Function = dyn_cast<FunctionDecl>(Declared);
  if (!Function)
    return Declared;
  const FunctionDecl *Defined = Function->getDefinition();
  if (!Defined || !Defined->hasAttr<CUDADeviceAttr>() ||
      (!isPlainFunction(Defined) && !Defined->isTemplated() &&
       !Defined->isInlined() && Defined->isExternallyVisible()))
    return nullptr;
  return Defined;
}

void addGroups(const DeclContext *Scope, SourceText &Text,
               std::vector<Group> &Groups) {
  for (const Decl *Item : Scope->decls()) {
    if (Item->isImplicit() || Item->getLocation().isInvalid() ||
        Text.sources().isInSystemHeader(Item->getLocation()))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Item)) {
      addGroups(cast<DeclContext>(Item), Text, Groups);
      continue;
    }
    const auto *Declared = dyn_cast<NamedDecl>(Item);
    Span Whole = Text.outerSpan(Item->getSourceRange());
    if (!Declared || !Whole)
      continue;
    Group Added{Text.withSemicolon(Text.withAttributes(Whole, Item)),
                {Declared}};
    for (; !Groups.empty() && Groups.back().Text.File == Whole.File &&
           Groups.back().Text.End > Added.Text.Begin;
         Groups.pop_back()) {
      Added.Text.Begin = std::min(Added.Text.Begin, Groups.back().Text.Begin);
      Added.Text.End = std::max(Added.Text.End, Groups.back().Text.End);
      llvm::append_range(Added.Declares, Groups.back().Declares);
    }
    Groups.push_back(std::move(Added));
  }
}

/// Null unless other files may call it, and so may have a copy of their own.
const FunctionDecl *asExported(const NamedDecl *Declared) {
  const auto *Function = dyn_cast<FunctionDecl>(Declared);
  return Function && isPlainFunction(Function) &&
                 Function->isExternallyVisible()
             ? Function
             : nullptr;
}

bool isDeviceVariable(const NamedDecl *Declared) {
  const auto *Variable = dyn_cast<VarDecl>(withoutTemplate(Declared));
  return Variable && llvm::any_of(Variable->attrs(), [](const Attr *Written) {
           return isa<CUDADeviceAttr, CUDAConstantAttr>(Written) &&
                  !Written->isImplicit();
         });
}

bool isNamedBy(const NamedDecl *Declared, const NameSet &Names) {
  if (const auto *Directive = dyn_cast<UsingDirectiveDecl>(Declared))
    return llvm::any_of(Names, [&](const IdentifierInfo *Name) {
      return !Directive->getNominatedNamespace()->lookup(Name).empty();
    });
  if (const auto *Class = dyn_cast<TagDecl>(Declared->getDeclContext()))
    return isNamedBy(Class, Names);
  const auto *List = dyn_cast<EnumDecl>(Declared);
  return Names.contains(Declared->getIdentifier()) ||
         (List && llvm::any_of(List->enumerators(), [&](const NamedDecl *Item) {
            return Names.contains(Item->getIdentifier());
          }));
}

class Quoter {
public:
  Quoter(const FunctionDecl *Function, SourceText &Text)
      : Text(Text), Sources(Text.sources()), Reached(meaningOf(Function)) {
    addGroups(Function->getTranslationUnitDecl(), Text, Groups);
    llvm::erase_if(Groups, [](const Group &Next) {
      return !llvm::all_of(Next.Declares, definitionOf);
    });
  }

  model::Excerpt run() && {
    // An operator is used with no name.
    for (Group &Next : Groups)
      if (llvm::any_of(Reached.Declarations, [&](const NamedDecl *Used) {
            return isa<FunctionDecl>(Used) &&
                   Next.Text.contains(Text.outerSpan(Used->getLocation()));
          }))
        need(Next);
    for (size_t Before = 0;
         std::exchange(Before, Names.size()) != Names.size();)
      for (Group &Next : Groups)
        if (!Next.IsNeeded &&
            llvm::any_of(Next.Declares, [&](const NamedDecl *Declared) {
              return asExported(Declared) ? isReached(Declared)
                                          : isNamedBy(Declared, Names);
            }))
          need(Next);
    for (const Group &Next : Groups)
      if (Next.IsNeeded)
        Reached.Found.Text.push_back(quote(Next));
    return std::move(Reached.Found);
  }

private:
  bool isReached(const NamedDecl *Declared) const {
    return llvm::any_of(Reached.Declarations, [&](const NamedDecl *Used) {
      return declaresSameEntity(Used, Declared);
    });
  }

  void need(Group &Next) {
    Next.IsNeeded = true;
    Names.insert_range(Text.names(Next.Text));
  }

  std::string headerOf(const Decl *Declared) const {
    SourceLocation At = Sources.getExpansionLoc(Declared->getLocation());
    return Sources.getFileID(At) == Sources.getMainFileID()
               ? ""
               : locate(Sources, At).File;
  }

  model::Quotation quote(const Group &Next) {
    const NamedDecl *Declared = Next.Declares.front();
    model::Quotation Out{
        Text.text(Next.Text),
        locate(Sources, Text.locationOf(Next.Text.File, Next.Text.Begin)),
        headerOf(definitionOf(Declared))};
    // Its later lines are indented from its line's start, not from a linkage.
    StringRef Before =
        Sources.getBufferData(Next.Text.File).take_front(Next.Text.Begin);
    Before = Before.substr(Before.rfind('\n') + 1);
    Out.Where.Column = Before.size() - Before.ltrim().size() + 1;
    Out.IsRegistered = llvm::any_of(Next.Declares, isDeviceVariable);
    if (const FunctionDecl *Function = asExported(Declared))
      Out.Function = Function->getName();
    for (const DeclContext *Scope = Declared->getDeclContext(); Scope;
         Scope = Scope->getParent())
      if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
          Space && !Space->isInAnonymousNamespace() &&
          !Space->isAnonymousNamespace())
        for (const NamespaceDecl *Opening : Space->redecls())
          Out.Namespaces[Space->getQualifiedNameAsString()].insert(
              headerOf(Opening));
    if (StringRef Macro = Text.positionMacroIn(Next.Text); !Macro.empty())
      Out.Obstacle = {Out.Where, Problem::Preprocessor,
                      "'" + Declared->getNameAsString() + "' uses " +
                          Macro.str() + ", which would differ in a copy",
                      "write its value"};
    if (!Text.collectPortableMacros(Next.Text, Out.Macros))
      Out.Obstacle = {Out.Where, Problem::Preprocessor,
                      "'" + Declared->getNameAsString() +
                          "' uses two definitions of one macro",
                      "give each its own name"};
    return Out;
  }

  SourceText &Text;
  const SourceManager &Sources;
  Meaning Reached;
  std::vector<Group> Groups;
  NameSet Names;
};

} // namespace

model::Excerpt excerptOf(const FunctionDecl *Function, SourceText &Text) {
  model::Excerpt Out = Quoter(Function, Text).run();
  Out.LinkName = mangledName(Function);
  Out.Head = Function->hasAttr<CUDAHostAttr>() ? "__host__ __device__ "
                                               : "__device__ ";
  Out.Head += Function->getReturnType().getCanonicalType().getAsString(
      Function->getASTContext().getPrintingPolicy());
  const Location &Where = Out.function().Where;
  if (!isPlainFunction(Function)) {
    Out.Obstacle.reset();
    Out.refuse(Where,
               "it is a member, a friend, an operator or a template's instance",
               "define it in a header");
  }
  if (Function->hasAttr<NoInlineAttr>())
    Out.refuse(Where, "it is __noinline__", "");
  return Out;
}

} // namespace ksplit::frontend
