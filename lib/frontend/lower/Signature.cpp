#include "frontend/lower/Signature.h"
#include "frontend/launches/Defaults.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace ksplit::frontend {
using namespace clang;

/// In a signature for the host, nvcc drops the `::` before a name that a
/// template parameter hides, so such a name cannot stand in a test.
static bool mayBeHidden(StringRef Argument,
                        const TemplateParameterList &Parameters) {
  return llvm::any_of(Parameters, [&](const NamedDecl *Parameter) {
    return Parameter->getIdentifier() &&
           llvm::Regex("(^|[^[:alnum:]_])" +
                       llvm::Regex::escape(Parameter->getName()) +
                       "($|[^[:alnum:]_])")
               .match(Argument);
  });
}

/// Names the type in a declaration of its own, outside the kernel's template.
static std::string testFromOutside(const model::TemplateParameter &Type,
                                   model::Kernel &Out) {
  std::set<std::string> Taken;
  std::string Placeholder = model::freshName(Out, "Given", Taken);
  std::string Function =
      "ksplit_is_" + llvm::utohexstr(model::hashOfName(Type.Argument), true);
  Out.ForwardDeclarations.push_back(
      llvm::formatv("template <typename {0}> std::is_same<{0}, {1}> {2}();",
                    Placeholder, Type.Argument, Function));
  return llvm::formatv("decltype({0}<{1}>())::value", Function, Type.Name);
}

static void describeTemplate(Activation &Current) {
  const FunctionDecl *Pattern =
      Current.Shared.Root->getTemplateInstantiationPattern();
  const FunctionTemplateDecl *Template =
      Pattern ? Pattern->getDescribedFunctionTemplate() : nullptr;
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    refuseKernel(Current.Model,
                 problemAt(Current.Text, Current.Shared.Root->getLocation(),
                           Problem::Template, Why, Remedy));
  };
  if (!Template) {
    if (Current.Shared.Root->getPrimaryTemplate())
      Refuse("the kernel is an explicit specialization",
             "make it an ordinary kernel with a name of its own");
    return;
  }
  const TypeNames &Names = Current.Names;
  const TemplateParameterList &Parameters = *Template->getTemplateParameters();
  for (auto [Parameter, Argument] : llvm::zip(
           Parameters,
           Current.Shared.Root->getTemplateSpecializationArgs()->asArray())) {
    model::TemplateParameter Described;
    Described.Name = Parameter->getName();
    if (Described.Name.empty())
      Described.Name = Current.Shared.freshName("Unnamed");
    const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter);
    const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
    if (Type && Argument.getKind() == TemplateArgument::Type) {
      Described.Text = "typename " + Described.Name;
      Described.Argument = Names.print(Argument.getAsType());
      Described.Test = "std::is_same<" + Described.Name + ", " +
                       Described.Argument + ">::value";
      if (Type->hasDefaultArgument()) {
        const TemplateArgumentLoc &Default = Type->getDefaultArgument();
        Span Written = Current.Text.exactSpan(Default.getSourceRange());
        if (!Default.getArgument().isDependent())
          Described.Default = Names.print(Default.getArgument().getAsType());
        else if (Written)
          Described.Default = Current.Text.text(Written);
      }
      if (Names.atNamespaceScope(Argument.getAsType()).empty()) {
        const CXXRecordDecl *Class = Argument.getAsType()->getAsCXXRecordDecl();
        if (!Class || !Class->getIdentifier() ||
            isa<ClassTemplateSpecializationDecl>(Class) ||
            !Class->getDeclContext()->Equals(
                Current.Shared.Root->getDeclContext()))
          return Refuse("the template argument '" + Described.Argument +
                            "' cannot be named next to the kernel",
                        "declare that type before the kernel");
        Current.Model.ForwardDeclarations.push_back(
            (Class->getKindName() + " " + Class->getName() + ";").str());
      }
      if (mayBeHidden(Described.Argument, Parameters))
        Described.Test = testFromOutside(Described, Current.Model);
    } else if (Value && Argument.getKind() == TemplateArgument::Integral) {
      Span Written = Current.Text.exactSpan(
          Value->getTypeSourceInfo()->getTypeLoc().getSourceRange());
      Described.Text = (Written ? Current.Text.text(Written)
                                : Names.print(Argument.getIntegralType())) +
                       " " + Described.Name;
      Described.Argument = Names.print(Argument);
      Described.Test =
          mayBeHidden(Described.Argument, Parameters)
              ? llvm::formatv("{0} == decltype({0})({1})", Described.Name,
                              Argument.getAsIntegral())
                    .str()
              : Described.Name + " == " + Described.Argument;
      if (Value->hasDefaultArgument()) {
        const Expr *Default = Value->getDefaultArgument().getSourceExpression();
        Described.Default =
            portableText(Default, Current.Context, Current.Text);
        if (Span Spelled = Current.Text.exactSpan(Default->getSourceRange());
            Spelled && Described.Default.empty())
          Described.Default = Current.Text.text(Spelled);
      }
    } else {
      return Refuse("the template parameter '" + Described.Name +
                        "' is neither one type nor one integer",
                    "pass it inside a struct");
    }
    Current.Model.TemplateParameters.push_back(std::move(Described));
  }
}

void describeSignature(Activation &Current) {
  const FunctionDecl *Kernel = Current.Shared.Root;
  Current.Model.Name = Kernel->getNameAsString();
  Current.Model.Scope = StringRef(Current.Names.qualifiedName(Kernel))
                            .drop_front(2)
                            .drop_back(Current.Model.Name.size());
  PrintingPolicy Policy = Current.Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  llvm::raw_string_ostream Display(Current.Model.DisplayName);
  Kernel->getNameForDiagnostic(Display, Policy, true);
  Current.Model.MangledName = mangledName(Kernel);
  Current.Model.Where = locate(Current.Text.sources(), Kernel->getLocation());
  Current.Model.HasInternalLinkage =
      Kernel->getStorageClass() == SC_Static || Kernel->isInlined();
  Current.Model.IsOverloaded = !Kernel->getDeclContext()
                                    ->getRedeclContext()
                                    ->lookup(Kernel->getDeclName())
                                    .isSingleResult();
  if (const auto *Bounds = Kernel->getAttr<CUDALaunchBoundsAttr>())
    if (auto Most =
            Bounds->getMaxThreads()->getIntegerConstantExpr(Current.Context))
      Current.Model.MostThreads = Most->getZExtValue();
  if (Kernel->getLexicalDeclContext()->isRecord())
    refuseKernel(Current.Model, problemAt(Current.Text, Kernel->getLocation(),
                                          Problem::Signature,
                                          "the kernel is defined in a class",
                                          "define it at namespace scope"));
  for (const DeclContext *Scope = Kernel->getDeclContext();
       !Scope->getRedeclContext()->Encloses(Kernel->getLexicalDeclContext());
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Current.Model.Reopened.insert(Current.Model.Reopened.begin(),
                                    Space->getNameAsString());
  describeTemplate(Current);

  for (auto [Parameter, Default] :
       llvm::zip(Kernel->parameters(), defaultsOf(Kernel, Current.Text))) {
    std::string Name = Parameter->getNameAsString();
    if (Name.empty())
      Name = Current.Shared.freshName("unnamed");
    model::Parameter Described;
    Described.Id = Current.addVariable(Parameter->getType(), Name,
                                       model::Storage::Parameter,
                                       Parameter->getLocation());
    Current.Locals[Parameter] = Described.Id;
    Current.Scopes.back()[Name] = Described.Id;
    Span Written =
        Current.Text.exactSpan(Parameter->DeclaratorDecl::getSourceRange());
    if (Written && Parameter->getIdentifier() &&
        Parameter->getLocation().isFileID()) {
      Described.Text = Current.Text.text(Written);
    } else {
      Described.Text = Current.Names.declare(Parameter->getType(), Name);
    }
    if (Parameter->hasAttr<CUDAGridConstantAttr>() &&
        !StringRef(Described.Text).contains("__grid_constant__"))
      Described.Text = "__grid_constant__ " + Described.Text;
    Described.Default = Default;
    if (!Default.empty())
      Current.Model.Fingerprint = llvm::stable_hash_combine(
          Current.Model.Fingerprint, llvm::xxh3_64bits(Default));
    if (Described.Text.empty())
      refuseKernel(
          Current.Model,
          problemAt(Current.Text, Parameter->getLocation(), Problem::Signature,
                    "this parameter's type has no name", "name the type"));
    if (Name == "blockIdx")
      refuseKernel(
          Current.Model,
          problemAt(Current.Text, Parameter->getLocation(), Problem::Signature,
                    "this parameter hides the blockIdx that a stage needs",
                    "rename it"));
    Current.Model.Parameters.push_back(std::move(Described));
  }
}

} // namespace ksplit::frontend
