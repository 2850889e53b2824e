#include "emit/WrapperBody.h"
#include "analysis/host/HostText.h"
#include "emit/HostSteps.h"
#include "emit/MemoryDescription.h"
#include "emit/Stages.h"
#include "emit/mappings/MappingPrinter.h"
#include "program/stages/Constants.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace model;
using llvm::formatv;

namespace {

/// Each after a comma.
std::string argumentsOf(const Kernel &Kernel) {
  std::string Arguments;
  for (const Parameter &Declared : Kernel.Parameters)
    if (!Declared.IsInPack)
      Arguments += ", " + Kernel.Variables[Declared.Id].Name;
  return Kernel.Pack ? Arguments + ", " + Kernel.Pack->Name + "..." : Arguments;
}

/// With a cast where the name alone would be ambiguous.
std::string originalOf(const Kernel &Kernel) {
  if (Kernel.Runs)
    return inRuntime("asCalled()");
  std::string Name = Kernel.Name + templateArguments(Kernel);
  if (!Kernel.IsOverloaded && !Kernel.Pack)
    return Name;
  // Here the parameters may hide the names of their own types.
  std::vector<std::string> Types;
  for (const Parameter &Declared : Kernel.Parameters)
    if (!Declared.IsInPack)
      Types.push_back("decltype(" + Kernel.Variables[Declared.Id].Name + ")");
  if (Kernel.Pack)
    Types.push_back("decltype(" + Kernel.Pack->Name + ")...");
  return formatv("static_cast<void (*)({0})>({1})", llvm::join(Types, ", "),
                 Name);
}

std::string sealsOf(const SplitKernel &Split) {
  const Kernel &Kernel = Split.kernel();
  std::vector<std::string> Seals;
  for (uint64_t Seal : Split.Seals)
    Seals.push_back(formatv("{0:x16}", Seal));
  // As wide as a seal, so that the lines stay put when it is known.
  if (Seals.empty())
    Seals.push_back(formatv("{0:x16}", 0));
  return inRuntime("sealed({") + llvm::join(Seals, ", ") + "}" +
         (sealedName(Kernel) == Kernel.DisplayName
              ? ""
              : ", " + stringLiteral(sealedName(Kernel))) +
         ")";
}

/// Empty if they are the default ones.
std::string termsOf(const SplitKernel &Split, const Names &Names, Form Purpose,
                    bool IsSealed) {
  const Kernel &Kernel = Split.kernel();
  const program::Program &Program = *Split.Program;
  std::string Terms;
  auto Add = [&](bool Applies, const char *Member,
                 const llvm::Twine &Value = "") {
    if (Applies)
      Terms += formatv(".{0}({1})", Member, Value);
  };
  Add(Program.LeastThreads, "fromThreads", llvm::Twine(Program.LeastThreads));
  Add(Program.LeastThreads && Program.SmallThreads, "orUpTo",
      llvm::Twine(Program.SmallThreads));
  Add(Kernel.DependsOnArchitecture, "onlyFor",
      llvm::Twine(Split.Architecture / 10));
  Add(Purpose == Form::Comparing, "stageByStage");
  Add(Program.Limits.HasNoFallback, "withNoFallback");
  Add(Program.isUncut() && !Program.Limits.HasNoFallback &&
          !Program.Variants.front().takesScratch(),
      "uncut");
  Add(Program.dispatches(), "byDispatch");
  std::set<std::string> Helpers;
  for (const program::Stage *Stage : Program.stages())
    Helpers.insert(printerOf(Stage->Mapping).helpers());
  Helpers.erase("");
  Add(!Helpers.empty(), "helpedBy", "{" + llvm::join(Helpers, ", ") + "}");
  Add(Split.IsAdaptive, "adaptively");
  Add(!Names.Fallback.empty(), "fallingBackOn",
      Names.Fallback + templateArguments(Kernel));
  if (IsSealed)
    return sealsOf(Split) + Terms;
  return Terms.empty() ? "" : inRuntime("Terms()") + Terms;
}

/// The arguments of the runtime's Plan that follow its name.
std::string planOperands(const SplitKernel &Split, const Names &Names,
                         const std::string &Wrapper, Form Purpose,
                         bool IsSealed) {
  const Kernel &Kernel = Split.kernel();
  std::vector<std::string> Stages = Names.stages();
  for (auto [Stage, Name] : llvm::zip(Split.Program->stages(), Stages)) {
    Name += templateArguments(Kernel);
    if (Stage->Settings.SpillThreads)
      Name = inRuntime("spilling(") + Name + ")";
  }
  std::string Terms = termsOf(Split, Names, Purpose, IsSealed);
  return formatv("{0}, {{{1}}{2}", Kernel.Runs ? Wrapper : originalOf(Kernel),
                 llvm::join(Stages, ", "), Terms.empty() ? "" : ", " + Terms);
}

/// One whose stages are loaded with its kernel.
std::string announcedPlan(const SplitKernel &Split, const Names &Names,
                          const std::string &Wrapper, bool IsSealed) {
  std::string Name = Split.kernel().DisplayName + Split.Label;
  bool IsPlain = Name == Split.kernel().Name &&
                 Name == originalOf(Split.kernel()) && llvm::isASCII(Name);
  return runtimeMacro(IsPlain ? "PLAN("
                              : "NAMED_PLAN(" + stringLiteral(Name) + ", ") +
         planOperands(Split, Names, Wrapper, Form::Plain, IsSealed) + ")";
}

/// A check loads the stages when it needs them.
void printCheckedPlan(const SplitKernel &Split, const Names &Names,
                      const std::string &Wrapper, Form Purpose, bool IsSealed,
                      Writer &Out) {
  Out.line(formatv("static {0} {1}({2}, {3});", inRuntime("Plan"),
                   localName(Split.kernel(), "plan"),
                   stringLiteral(Split.kernel().DisplayName + Split.Label),
                   planOperands(Split, Names, Wrapper, Purpose, IsSealed)));
}

/// The end of a call that takes the kernel's memory, the kernel and its
/// arguments.
void printCheckedOperands(const SplitKernel &Split, Writer &Out) {
  Out.open("{");
  printMemoryDescription(*Split.Analysis, Out);
  Out.close("}, " + originalOf(Split.kernel()) + argumentsOf(Split.kernel()) +
            ");");
}

/// Each candidate is in the scope of those before it, so that all are alive.
void printContest(llvm::ArrayRef<SplitKernel> Splits,
                  llvm::ArrayRef<Names> Names, const std::string &Wrapper,
                  Writer &Out) {
  const Kernel &Kernel = Splits.front().kernel();
  std::string Contest = localName(Kernel, "contest");
  // A part of the grid does a part of the work only if no thread asks its size.
  bool MayShrink =
      !Kernel.isOfLibrary() && !Kernel.LocalIdentifiers.contains("gridDim") &&
      (Splits.front().Analysis->effects().HiddenDoes & ReadsBlockIndex) == 0;
  Out.line(inRuntime(
      formatv("Contest {0}({1});", Contest, localName(Kernel, "launch"))));
  for (auto [Split, Own] : llvm::zip(Splits, Names)) {
    Out.line("{");
    printCheckedPlan(Split, Own, Wrapper, Form::Comparing, /*IsSealed=*/false,
                     Out);
    Out.line(
        inRuntime(formatv("Entrant {0}({1}, {2});", localName(Kernel, "run"),
                          Contest, localName(Kernel, "plan"))));
    printHostSteps(Split, Own, Out);
  }
  Out.line(formatv("{0}.hold({1}, /*mayShrink=*/{2},", Contest,
                   stringLiteral(Kernel.DisplayName), MayShrink));
  printCheckedOperands(Splits.front(), Out);
  Out.line(std::string(Splits.size(), '}'));
  printOriginalLaunch(Kernel, Out);
}

void printProfiled(const SplitKernel &Split, Writer &Out) {
  const Kernel &Kernel = Split.kernel();
  std::vector<std::string> Arguments;
  for (const auto &[Name, Id] : program::integerArgumentsOf(*Split.Analysis))
    Arguments.push_back(
        formatv("{{{0}, int64_t({1})}", stringLiteral(Name), Name));
  for (const auto &[Name, Id] : program::alignmentsOf(*Split.Analysis))
    Arguments.push_back(
        formatv("{{{0}, {1}}", stringLiteral(Name),
                analysis::HostText{Kernel}.of(program::misalignmentOf(Id))));
  Out.line(inRuntime(formatv(
      "noteLaunch({0}, {1}, {{{2}});", stringLiteral(Kernel.DisplayName),
      localName(Kernel, "launch"), llvm::join(Arguments, ", "))));
  printOriginalLaunch(Kernel, Out);
}

} // namespace

void printOriginalLaunch(const Kernel &Kernel, Writer &Out) {
  Out.line(
      inRuntime(formatv("launchOriginal({0}, {1}{2});", originalOf(Kernel),
                        localName(Kernel, "launch"), argumentsOf(Kernel))));
}

void printForwardedLaunch(const Kernel &Kernel, const std::string &Site,
                          Writer &Out) {
  Out.line(inRuntime(formatv("launchCallable<{0}<{1}>>({2}({3}), {4}{5});",
                             inRuntime("Site"), Site, runtimeMacro("KERNEL"),
                             originalOf(Kernel), localName(Kernel, "launch"),
                             argumentsOf(Kernel))));
}

void printWrapperBody(llvm::ArrayRef<SplitKernel> Splits,
                      llvm::ArrayRef<Names> Names, const std::string &Wrapper,
                      Form Purpose, bool IsSealed, Writer &Out) {
  if (Purpose == Form::Comparing)
    return printContest(Splits, Names, Wrapper, Out);
  if (Purpose == Form::Profiling)
    return printProfiled(Splits.front(), Out);
  assert(Splits.size() == 1 && "a wrapper has one plan");
  const Kernel &Kernel = Splits.front().kernel();
  std::string Run = localName(Kernel, "run");
  std::string Launch = localName(Kernel, "launch");
  if (Purpose == Form::Plain) {
    Out.line(
        formatv("{0} {1}({2}, {3});", inRuntime("Run"), Run,
                announcedPlan(Splits.front(), Names.front(), Wrapper, IsSealed),
                Launch));
    return printHostSteps(Splits.front(), Names.front(), Out,
                          "orElse(" + originalOf(Kernel) + argumentsOf(Kernel) +
                              ")");
  }
  printCheckedPlan(Splits.front(), Names.front(), Wrapper, Purpose, IsSealed,
                   Out);
  Out.line(formatv("{0} {1}({2}, {3});", inRuntime("CheckedRun"), Run,
                   localName(Kernel, "plan"), Launch));
  printHostSteps(Splits.front(), Names.front(), Out);
  Out.line(Run + ".orElse(");
  printCheckedOperands(Splits.front(), Out);
}

} // namespace ksplit::emit
