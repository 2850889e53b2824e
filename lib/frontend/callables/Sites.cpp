#include "frontend/callables/Sites.h"
#include "frontend/inline/TemplateAliases.h"
#include "frontend/lower/state/Refusals.h"
#include "support/RuntimeNames.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// The same for all instances of its text, whatever the folder or the blanks.
std::string numberOf(const FunctionDecl *Function, const SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  SourceLocation At = (Pattern ? Pattern : Function)->getLocation();
  if (isLambdaCallOperator(Function))
    At = cast<CXXMethodDecl>(Function)->getParent()->getLocation();
  Location Where = locate(Sources, At);
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
  StringRef Before = Sources.getBufferData(File).take_front(Offset);
  std::string Names;
  for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && Named->getIdentifier())
      Names += Named->getName();
  size_t Words = 0;
  for (char Letter : Before.take_back(Where.Column - 1))
    Words += llvm::isAlnum(Letter) || Letter == '[';
  return llvm::formatv(
      "{0:x8}",
      model::hashOfName(llvm::formatv("{0}:{1}:{2}:{3}",
                                      llvm::sys::path::filename(Where.File),
                                      Where.Line, Words, Names)
                            .str()) |
          1);
}

/// A function's parameter with no name cannot reach its body.
bool counts(const NamedDecl *Parameter, const TemplateLevel &Level) {
  return Parameter->getIdentifier() || Parameter->isImplicit() ||
         Level.IsOfClass;
}

/// A lambda's own template arguments are chosen by its caller.
std::vector<TemplateLevel> levelsOf(const FunctionDecl *Function) {
  if (isLambdaCallOperator(Function))
    Function = dyn_cast<FunctionDecl>(Function->getParent()->getParent());
  return Function ? templatesAround(Function) : std::vector<TemplateLevel>();
}

std::string typeText(Activation &Root, QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  if (!Class || !Class->isLambda())
    return Root.Names.atNamespaceScope(Type.getCanonicalType());
  return (Type.getNonReferenceType().isConstQualified() ? "const " : "") +
         siteOf(Root, Class->getLambdaCallOperator()) +
         (Type->isLValueReferenceType()   ? " &"
          : Type->isRValueReferenceType() ? " &&"
                                          : "");
}

void addArgument(Activation &Root, const TemplateArgument &Argument,
                 std::string &Out) {
  if (Argument.getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument &Element : Argument.pack_elements())
      addArgument(Root, Element, Out);
    return;
  }
  std::string Text;
  if (Argument.getKind() == TemplateArgument::Type)
    Text = typeText(Root, Argument.getAsType());
  else if (Argument.getKind() == TemplateArgument::Integral)
    Text = typeText(Root, Argument.getIntegralType());
  if (Text.empty()) {
    std::string Printed;
    llvm::raw_string_ostream Stream(Printed);
    Argument.print(Root.Context.getPrintingPolicy(), Stream, false);
    refuseKernel(Root.Model,
                 {Root.Model.Where, Problem::Template,
                  "the template argument '" + Printed +
                      "' is neither a lambda, an integer nor a type with a "
                      "name at the end of the file",
                  "declare that type in a namespace, or make it public"});
  }
  Out += ", " + (Argument.getKind() == TemplateArgument::Integral
                     ? inRuntime("Value<") + Text + ", " +
                           Root.Names.print(Argument) + ">"
                     : Text);
}

} // namespace

std::string siteWithin(const FunctionDecl *Function, const SourceText &Text) {
  std::string Out = numberOf(Function, Text);
  for (const TemplateLevel &Level : levelsOf(Function))
    for (const NamedDecl *Parameter : *Level.Parameters) {
      if (!counts(Parameter, Level))
        continue;
      if (!Parameter->getIdentifier() || Parameter->isImplicit() ||
          isa<TemplateTemplateParmDecl>(Parameter))
        return "";
      std::string Name = Parameter->getNameAsString();
      if (isa<NonTypeTemplateParmDecl>(Parameter))
        Name = inRuntime(llvm::formatv("Value<decltype({0}), {0}>", Name));
      Out += ", " + Name + (Parameter->isParameterPack() ? "..." : "");
    }
  return Out;
}

std::string siteOf(Activation &Root, const FunctionDecl *Function) {
  std::string Out = inRuntime("Site<") + numberOf(Function, Root.Text);
  for (const TemplateLevel &Level : levelsOf(Function))
    for (auto [Parameter, Argument] :
         llvm::zip(*Level.Parameters, Level.Arguments))
      if (counts(Parameter, Level))
        addArgument(Root, Argument, Out);
  return Out + ">";
}

std::string siteOfLoop(Activation &Root) {
  constexpr size_t WayRangeAndBody = 3;
  std::string Out = inRuntime("Site<0");
  for (const TemplateArgument &Argument :
       Root.Function->getTemplateSpecializationArgs()->asArray().take_front(
           WayRangeAndBody))
    addArgument(Root, Argument, Out);
  return Out + ">";
}

} // namespace ksplit::frontend
