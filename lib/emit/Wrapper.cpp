#include "emit/Wrapper.h"
#include "emit/Stages.h"
#include "emit/WrapperBody.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {
using namespace model;

namespace {

std::string instanceTest(const Kernel &Instance) {
  std::vector<std::string> Tests;
  for (const TemplateParameter &Declared : Instance.TemplateParameters)
    Tests.push_back(Declared.Test);
  return "(" + llvm::join(Tests, " && ") + ")";
}

/// True for the instances that have no split.
std::string fallbackTest(const Family &Group) {
  std::vector<std::string> Tests;
  for (const SplitKernel &Split : Group.Splits)
    Tests.push_back("!" + instanceTest(Split.kernel()));
  return Tests.empty() ? "true" : "(" + llvm::join(Tests, " && ") + ")";
}

std::vector<std::string> hostParameters(const Kernel &Kernel) {
  std::vector<std::string> Texts;
  auto Add = [&](llvm::StringRef Text) {
    Texts.push_back(llvm::join(llvm::split(Text, "__grid_constant__ "), ""));
  };
  for (const Parameter &Declared : Kernel.Parameters)
    if (!Declared.IsInPack)
      Add(Declared.HostText.empty() ? Declared.Text : Declared.HostText);
  if (Kernel.Pack)
    Add(Kernel.Pack->Text);
  return Texts;
}

void printHead(const Kernel &Kernel, const std::string &Wrapper,
               const std::string &Test, bool WithDefaults, llvm::StringRef Tail,
               Writer &Out) {
  std::vector<std::string> Parameters = {"const " + inRuntime("Launch &") +
                                         localName(Kernel, "launch")};
  std::vector<std::string> Texts = hostParameters(Kernel);
  for (auto [Declared, Text] : llvm::zip(Kernel.Parameters, Texts))
    if (WithDefaults && !Declared.Default.empty())
      Text += " = " + Declared.Default;
  llvm::append_range(Parameters, Texts);
  printTemplateHead(Kernel, WithDefaults, Out);
  // Each file that sees a template has stages of its own, and so its own plan.
  std::string Linkage =
      Kernel.HasInternalLinkage || !Kernel.TemplateParameters.empty()
          ? "static inline "
          : "";
  // All its launches may be such as stay with the original.
  if (Kernel.HasInternalLinkage && Kernel.TemplateParameters.empty() &&
      !Kernel.Runs && Tail != ";")
    Linkage = runtimeMacro("UNUSED ") + Linkage;
  if (Kernel.TemplateParameters.empty())
    return Out.list(Linkage + "void " + Wrapper, Parameters, Tail);
  Out.line(Linkage + "std::enable_if_t<" + Test + ">");
  Out.list(Wrapper, Parameters, Tail);
}

void openWrapper(const Family &Group, const std::string &Test,
                 bool WithDefaults, Writer &Out) {
  printHead(Group.kernel(), Group.Wrapper, Test, WithDefaults, " {", Out);
  Out.indent();
}

/// \p Splits are all of one instance.
void printInstance(const Family &Group, llvm::ArrayRef<SplitKernel> Splits,
                   Form Purpose, bool WithDefaults,
                   std::set<std::string> &Taken, Writer &Out) {
  const Kernel &Kernel = Splits.front().kernel();
  std::vector<Names> Spellings;
  for (const SplitKernel &Split : Splits) {
    Spellings.emplace_back(*Split.Analysis, *Split.Program, Taken);
    Out.blankLine();
    printStages(Split, Spellings.back(), Out);
    if (!Spellings.back().Fallback.empty())
      printFallback(Split, Spellings.back(), Out);
  }
  Out.locate(Kernel.Where);
  openWrapper(Group, instanceTest(Kernel), WithDefaults, Out);
  for (unsigned Index = 0; const Parameter &Declared : Kernel.Parameters)
    if (Declared.IsInPack)
      Out.line(llvm::formatv("{0} auto &{1} = {2}<{3}>({4}...);",
                             runtimeMacro("UNUSED"),
                             Kernel.Variables[Declared.Id].Name,
                             inRuntime("nth"), Index++, Kernel.Pack->Name));
  printWrapperBody(Splits, Spellings, Group.Wrapper, Purpose, Group.IsSealed,
                   Out);
  Out.close();
  if (Kernel.Runs)
    Out.list("static const " + inRuntime("Enrolment ") +
                 freshName(Kernel, Kernel.Name + "_enrolment", Taken),
             std::vector<std::string>{Kernel.Runs->Site + "{}", Group.Wrapper},
             ";");
}

/// A wrapper for instances with no stages here.
void printPassThrough(const Family &Group, const std::string &Test,
                      bool WithDefaults, Writer &Out) {
  Out.blankLine();
  openWrapper(Group, Test, WithDefaults, Out);
  if (Group.Forwards)
    printForwardedLaunch(Group.kernel(), Group.Forwards->SiteOfLaunched, Out);
  else
    printOriginalLaunch(Group.kernel(), Out);
  Out.close();
}

std::vector<std::string> allTests(const Family &Group) {
  std::vector<std::string> Tests;
  for (const SplitKernel &Split : Group.Splits)
    Tests.push_back(instanceTest(Split.kernel()));
  Tests.erase(llvm::unique(Tests), Tests.end());
  if (!Group.kernel().TemplateParameters.empty())
    Tests.push_back(fallbackTest(Group));
  return Tests;
}

void printForwardDeclarations(const Family &Group, Writer &Out) {
  std::set<std::string> Printed;
  for (const SplitKernel &Split : Group.Splits)
    for (const std::string &Line : Split.kernel().ForwardDeclarations)
      if (Printed.insert(Line).second)
        Out.line(Line);
}

} // namespace

std::string printInstantiator(const Kernel &Instance, const std::string &Name,
                              llvm::ArrayRef<std::string> Stages) {
  Writer Out;
  printHead(Instance, Name, "true", /*WithDefaults=*/true, " {", Out);
  Out.indent();
  printOriginalLaunch(Instance, Out);
  for (const std::string &Stage : Stages)
    Out.line("{ static const void *volatile address; address = (const void *)" +
             Stage + templateArguments(Instance) + "; }");
  Out.close();
  return Out.text();
}

std::string printDeclarations(const Family &Group) {
  Writer Out;
  printForwardDeclarations(Group, Out);
  for (const std::string &Test : allTests(Group))
    printHead(Group.kernel(), Group.Wrapper, Test, true, ";", Out);
  return Out.text();
}

llvm::Expected<std::string> printDefinitions(const Family &Group, Form Purpose,
                                             bool WithDefaults, bool MapsLines,
                                             std::set<std::string> &Taken) {
  const Kernel &Kernel = Group.kernel();
  std::set<std::string> Conditions;
  for (const SplitKernel &Split : Group.Splits)
    Conditions.insert(Split.kernel().Conditions.begin(),
                      Split.kernel().Conditions.end());

  Writer Out(MapsLines);
  if (Group.Splits.empty()) {
    Out.locate(Kernel.Where);
    printPassThrough(Group, fallbackTest(Group), WithDefaults, Out);
    return Out.text();
  }
  printForwardDeclarations(Group, Out);
  llvm::Error Conflict = withMacros(Group.Splits, Out, [&] {
    if (!Conditions.empty())
      Out.directive("#if " + llvm::join(Conditions, " && "));
    for (llvm::ArrayRef<SplitKernel> Rest = Group.Splits; !Rest.empty();) {
      llvm::ArrayRef<SplitKernel> Same =
          Rest.take_while([&](const SplitKernel &Split) {
            return Split.Analysis == Rest.front().Analysis;
          });
      printInstance(Group, Same, Purpose, WithDefaults, Taken, Out);
      Rest = Rest.drop_front(Same.size());
    }
    if (!Kernel.TemplateParameters.empty())
      printPassThrough(Group, fallbackTest(Group), WithDefaults, Out);
    if (Conditions.empty())
      return;
    // A callable's launches need no wrapper.
    if (Kernel.Runs)
      return Out.directive("#endif");
    Out.directive(
        "#else // The stages hold only the code that was selected above.");
    for (const std::string &Test : allTests(Group))
      printPassThrough(Group, Test, WithDefaults, Out);
    Out.directive("#endif");
  });
  if (Conflict)
    return Conflict;

  return Out.text();
}

} // namespace ksplit::emit
