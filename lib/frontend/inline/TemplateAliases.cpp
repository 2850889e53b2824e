#include "frontend/inline/TemplateAliases.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {
using namespace clang;

/// A parameter of \p Function from which decltype gives the type that its own
/// template parameter \p Name stands for.
static const ParmVarDecl *parameterOfType(const FunctionDecl *Function,
                                          StringRef Name) {
  for (const ParmVarDecl *Parameter : Function->parameters())
    if (const auto *Replaced = Parameter->getType()
                                   .getNonReferenceType()
                                   ->getAs<SubstTemplateTypeParmType>();
        Replaced && Parameter->getIdentifier() && !Replaced->getPackIndex() &&
        Replaced->getReplacedParameter()->getName() == Name &&
        Replaced->getReplacementType()->isRecordType() &&
        !Replaced->getReplacementType().hasQualifiers())
      return Parameter;
  return nullptr;
}

namespace {

class Aliaser {
public:
  explicit Aliaser(Activation &Callee) : Callee(Callee) {}

  std::vector<Statement> aliasAll() {
    for (const TemplateLevel &Level : templatesAround(Callee.Function))
      alias(Level);
    return std::move(Aliases);
  }

private:
  void alias(const TemplateLevel &Level) {
    for (auto [Parameter, Argument] :
         llvm::zip(*Level.Parameters, Level.Arguments)) {
      std::string Name = Parameter->getNameAsString();
      // A lambda's type is named only where the lambda is passed on.
      if (Name.empty() || Parameter->isImplicit() ||
          (Argument.getKind() == TemplateArgument::Type &&
           Callee.Shared.closureOf(Argument.getAsType())))
        continue;
      if (Argument.getKind() == TemplateArgument::Pack) {
        aliasPack(Parameter, Argument.pack_elements());
        continue;
      }
      std::string Type;
      std::string Value;
      if (Argument.getKind() == TemplateArgument::Type) {
        Value = Callee.Names.declare(Argument.getAsType());
      } else if (Argument.getKind() == TemplateArgument::Integral) {
        Type = Callee.Names.declare(Argument.getIntegralType());
        Value = Callee.Names.print(Argument);
      }
      if (Value.empty()) {
        if (llvm::none_of(Callee.Model.TemplateParameters,
                          [&](const auto &Own) { return Own.Name == Name; }) &&
            parameterOfType(Callee.Function, Name) && isNamed(Parameter))
          Callee.UnnamedTypes.push_back(Name);
        else
          refuseArgument(Parameter);
        continue;
      }
      // A stage's own template parameter cannot be declared again.
      auto Namesake = llvm::find_if(
          Callee.Model.TemplateParameters,
          [&](const auto &Parameter) { return Parameter.Name == Name; });
      if (Namesake != Callee.Model.TemplateParameters.end() &&
          (Namesake->Argument == Value || Value == Name))
        continue;
      std::string Local = Namesake == Callee.Model.TemplateParameters.end()
                              ? Name
                              : rename(Name);
      Statement Alias =
          startStatement(Callee, model::Shape::Code, Callee.CalledAt, {});
      Alias.Text = Type.empty() ? "using " + Local + " = " + Value + ";"
                                : "constexpr " + Type + " " + Local + " = " +
                                      Value + ";";

      Alias.Declares = {Callee.addName(Local)};
      Callee.Scopes.back()[Name] = Alias.Declares.front();
      Aliases.push_back(std::move(Alias));
    }
  }

  bool isNamed(const NamedDecl *Parameter) const {
    return Callee.Text
        .names(
            Callee.Text.outerSpan(Callee.Function->getBody()->getSourceRange()))
        .contains(Parameter->getIdentifier());
  }

  /// One that the body does not name needs no alias.
  void refuseArgument(const NamedDecl *Parameter) {
    if (isNamed(Parameter))
      refuseExpansion(
          Callee, Parameter->getLocation(),
          "names '" + Parameter->getName() +
              "', whose argument is neither an integer nor a type with a "
              "name at the kernel",
          "declare that type before the kernel, or cut in the caller");
  }

  void aliasPack(const NamedDecl *Pack, ArrayRef<TemplateArgument> Arguments) {
    if (!isNamed(Pack))
      return;
    std::vector<std::string> &Elements = Callee.Packs[Pack->getName().str()];
    for (auto [Index, Argument] : llvm::enumerate(Arguments)) {
      if (Argument.getKind() == TemplateArgument::Integral) {
        Elements.push_back(elementValue(Callee, Argument));
        continue;
      }
      std::string Type = Argument.getKind() == TemplateArgument::Type
                             ? Callee.Names.declare(Argument.getAsType())
                             : "";
      if (Type.empty())
        return refuseArgument(Pack);
      const std::string &Name =
          Elements.emplace_back(elementName(Pack->getName(), Index));
      checkElementName(Callee, Name);
      Statement &Alias = Aliases.emplace_back(
          startStatement(Callee, model::Shape::Code, Callee.CalledAt, {}));
      Alias.Text = "using " + Name + " = " + Type + ";";
      Alias.Declares = {Callee.addName(Name)};
    }
  }

  std::string rename(const std::string &Name) {
    std::string Fresh = Callee.Shared.freshName(Name);
    Span Body =
        Callee.Text.outerSpan(Callee.Function->getBody()->getSourceRange());
    for (const SourceText::Token &Lexeme : Callee.Text.tokens(Body)) {
      if (Lexeme.Name && Lexeme.Name->getName() == Name)
        Callee.Changes.try_emplace(Lexeme.Begin, Lexeme.End - Lexeme.Begin,
                                   Fresh);
      else if (Lexeme.Name &&
               llvm::any_of(
                   Callee.Text.names({Body.File, Lexeme.Begin, Lexeme.End}),
                   [&](const auto *Inner) { return Inner->getName() == Name; }))
        refuseExpansion(Callee, Callee.Text.locationOf(Body.File, Lexeme.Begin),
                        "has a macro that names '" + Name +
                            "', as the kernel's template does",
                        "rename one of the two template parameters");
    }
    return Fresh;
  }

  Activation &Callee;
  std::vector<Statement> Aliases;
};

} // namespace

std::vector<TemplateLevel> templatesAround(const FunctionDecl *Function) {
  std::vector<TemplateLevel> Levels;
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  if (const FunctionTemplateDecl *Template =
          Pattern ? Pattern->getDescribedFunctionTemplate() : nullptr;
      Template && Function->getTemplateSpecializationArgs())
    Levels.push_back({Template->getTemplateParameters(),
                      Function->getTemplateSpecializationArgs()->asArray()});
  if (isLambdaCallOperator(Function)) {
    if (const auto *Outer =
            dyn_cast<FunctionDecl>(Function->getParent()->getParent()))
      llvm::append_range(Levels, templatesAround(Outer));
    return Levels;
  }
  if (!Pattern)
    return Levels;
  // A definition outside its class names the class's parameters afresh.
  unsigned Outer = Pattern->getNumTemplateParameterLists();
  for (const DeclContext *Scope = Function->getDeclContext(); Scope->isRecord();
       Scope = Scope->getParent()) {
    const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Scope);
    if (!Class || Class->isExplicitSpecialization())
      continue;
    const auto *Partial = dyn_cast<ClassTemplatePartialSpecializationDecl *>(
        Class->getSpecializedTemplateOrPartial());
    Levels.push_back({Outer     ? Pattern->getTemplateParameterList(--Outer)
                      : Partial ? Partial->getTemplateParameters()
                                : Class->getTemplateInstantiationPattern()
                                      ->getDescribedTemplateParams(),
                      Class->getTemplateInstantiationArgs().asArray(),
                      /*IsOfClass=*/true});
  }
  return Levels;
}

std::vector<Statement> aliasTemplateParameters(Activation &Callee) {
  return Aliaser(Callee).aliasAll();
}

std::vector<Statement> aliasUnnamedTypes(Activation &Callee) {
  std::vector<Statement> Aliases;
  for (const std::string &Name : Callee.UnnamedTypes) {
    VariableId Typed = Callee.Locals.at(parameterOfType(Callee.Function, Name));
    Statement &Alias = Aliases.emplace_back(
        startStatement(Callee, model::Shape::Code, Callee.CalledAt, {}));
    Alias.Text = "using " + Name + " = std::decay_t<decltype(" +
                 Callee.Model.Variables[Typed].Name + ")>;";
    Alias.Mentions = {Typed};
    Alias.Declares = {Callee.addName(Name)};
  }
  return Aliases;
}

} // namespace ksplit::frontend
