#include "frontend/lower/Signature.h"
#include "frontend/callables/Naming.h"
#include "frontend/launches/Defaults.h"
#include "frontend/lower/LinkNames.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/state/Refusals.h"
#include "support/RuntimeNames.h"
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

static void refuseTemplate(Activation &Current, const Twine &Why,
                           const Twine &Remedy) {
  refuseKernel(Current.Model,
               problemAt(Current.Text, Current.Function->getLocation(),
                         Problem::Template, Why, Remedy));
}

/// Returns whether a test next to the kernel can name \p Type. If not, the
/// instance needs a wrapper of its own, or is refused.
static bool declareArgument(Activation &Current, QualType Type) {
  if (!Current.Names.atNamespaceScope(Type).empty())
    return true;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (Class && Class->getIdentifier() &&
      !isa<ClassTemplateSpecializationDecl>(Class) &&
      Class->getDeclContext()->Equals(Current.Function->getDeclContext())) {
    Current.Model.ForwardDeclarations.push_back(
        (Class->getKindName() + " " + Class->getName() + ";").str());
    return true;
  }
  if (Current.Shared.IsLaunchedAlone)
    Current.Model.HasOwnWrapper = true;
  else
    refuseTemplate(Current,
                   "the template argument '" + Current.Names.print(Type) +
                       "' cannot be named next to the kernel",
                   "declare that type before the kernel, or launch the kernel "
                   "outside a template");
  return false;
}

static void describePack(Activation &Current, const NamedDecl *Pack,
                         ArrayRef<TemplateArgument> Arguments,
                         const TemplateParameterList &Parameters,
                         model::TemplateParameter &Out) {
  const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Pack);
  auto Constant = [](const std::string &Number) {
    return "std::integral_constant<decltype(" + Number + "), " + Number + ">";
  };
  std::vector<std::string> &Elements = Current.Packs[Out.Name];
  std::vector<std::string> Texts;
  std::vector<std::string> Tested;
  bool HasNames = true;
  for (auto [Index, Argument] : llvm::enumerate(Arguments)) {
    if (Argument.getKind() == TemplateArgument::Integral) {
      Elements.push_back(Texts.emplace_back(elementValue(Current, Argument)));
      Tested.push_back(Constant(Texts.back()));
    } else if (Argument.getKind() == TemplateArgument::Type) {
      HasNames &= declareArgument(Current, Argument.getAsType());
      Tested.push_back(
          Texts.emplace_back(Current.Names.print(Argument.getAsType())));
      Elements.push_back(elementType(Out.Name, Index));
    }
  }
  Out.IsPack = true;
  Out.Text = (Value ? Current.Names.print(Value->getType()) + "... "
                    : "typename... ") +
             Out.Name;
  Out.Argument = llvm::join(Texts, ", ");
  Out.Test = llvm::formatv(
      "std::is_same<{0}<{1}...>, {0}<{2}>>::value", inRuntime("Types"),
      Value ? Constant(Out.Name) : Out.Name, llvm::join(Tested, ", "));
  if (!HasNames) {
    Out.Argument = Out.Name + "...";
    Out.Test =
        llvm::formatv("sizeof...({0}) == {1}", Out.Name, Arguments.size());
  }
  if (Texts.size() != Arguments.size() || isa<TemplateTemplateParmDecl>(Pack) ||
      (Value && Value->getType()->isDependentType()))
    refuseTemplate(Current,
                   "the pack '" + Out.Name +
                       "' holds neither types nor integers of one type",
                   "pass them inside a struct");
  else if (Pack != Parameters.asArray().back())
    refuseTemplate(Current,
                   "the pack '" + Out.Name +
                       "' is not the last template parameter",
                   "put it last");
  else if (HasNames && mayBeHidden(Out.Argument, Parameters))
    refuseTemplate(Current,
                   "a template parameter hides a name in the pack '" +
                       Out.Name + "'",
                   "rename the parameter");
}

/// An explicit specialization counts as one more instance of its template, so
/// that its wrapper takes the same launches.
static void describeTemplate(Activation &Current) {
  const FunctionDecl *Pattern =
      Current.Function->getTemplateInstantiationPattern();
  const FunctionTemplateDecl *Template =
      Pattern ? Pattern->getDescribedFunctionTemplate()
              : Current.Function->getPrimaryTemplate();
  if (!Template)
    return;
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
    if (Argument.getKind() == TemplateArgument::Pack) {
      describePack(Current, Parameter, Argument.pack_elements(), Parameters,
                   Described);
    } else if (Type && Argument.getKind() == TemplateArgument::Type) {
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
      if (!declareArgument(Current, Argument.getAsType())) {
        Described.Argument = Described.Name;
        Described.Test = "!std::is_void<" + Described.Name + ">::value";
      } else if (mayBeHidden(Described.Argument, Parameters)) {
        Described.Test = testFromOutside(Described, Current.Model);
      }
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
      return refuseTemplate(Current,
                            "the template parameter '" + Described.Name +
                                "' is neither one type nor one integer",
                            "pass it inside a struct");
    }
    Current.Model.TemplateParameters.push_back(std::move(Described));
  }
}

/// For the wrapper, which deduces what the kernel's template does.
static void describeDeduction(Activation &Current) {
  const FunctionTemplateDecl *Template = Current.Function->getPrimaryTemplate();
  if (!Template)
    return;
  const FunctionDecl *Pattern =
      Current.Function->getTemplateInstantiationPattern();
  std::vector<model::Parameter> &All = Current.Model.Parameters;
  ArrayRef<ParmVarDecl *> Declared =
      (Pattern ? Pattern : Template->getTemplatedDecl())->parameters();
  for (auto [Index, Parameter] : llvm::enumerate(Declared)) {
    if (!Parameter->isParameterPack()) {
      if (!Pattern) {
        llvm::raw_string_ostream Out(All[Index].HostText);
        Parameter->getType().print(Out, Current.Context.getPrintingPolicy(),
                                   Current.Model.Variables[All[Index].Id].Name);
      }
      continue;
    }
    Span Written =
        Current.Text.exactSpan(Parameter->DeclaratorDecl::getSourceRange());
    if (!Pattern || Parameter != Declared.back() || !Written ||
        !Parameter->getIdentifier())
      return refuseTemplate(Current,
                            "a pack of parameters has no name, is not the "
                            "last, or belongs to an explicit specialization",
                            "write the parameters out");
    Current.Model.Pack = {Parameter->getNameAsString(),
                          Current.Text.text(Written)};
    for (model::Parameter &Element : llvm::drop_begin(All, Index))
      Element.IsInPack = true;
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
  nameLambdas(Kernel, Policy, Current.Model.DisplayName);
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
  nameParameterPacks(Current);

  for (auto [Parameter, Default] :
       llvm::zip(Kernel->parameters(), defaultsOf(Kernel, Current.Text))) {
    std::string Name = nameInPack(Current, Parameter);
    bool IsInPack = !Name.empty();
    if (!IsInPack)
      Name = Parameter->getNameAsString();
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
    if (Written && !IsInPack && Parameter->getIdentifier() &&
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
  describeDeduction(Current);
  // The text of an explicit specialization has no packs.
  if (!Kernel->isTemplateInstantiation())
    Current.Packs.clear();
}

} // namespace ksplit::frontend
