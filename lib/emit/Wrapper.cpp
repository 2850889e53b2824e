#include "emit/Wrapper.h"
#include "emit/Checks.h"
#include "emit/Launches.h"
#include "emit/MemoryDescription.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

namespace {

std::string instanceTest(const Kernel &Instance) {
  std::vector<std::string> Tests;
  for (const TemplateParameter &Each : Instance.TemplateParameters)
    Tests.push_back(Each.Test);
  return "(" + llvm::join(Tests, " && ") + ")";
}

/// True for the instances that have no split.
std::string fallbackTest(const Family &Group) {
  std::vector<std::string> Tests;
  for (const SplitKernel &Each : Group.Splits)
    Tests.push_back("!" + instanceTest(Each.kernel()));
  return "(" + llvm::join(Tests, " && ") + ")";
}

std::vector<std::string> hostParameters(const Kernel &Kernel) {
  std::vector<std::string> Texts;
  for (const Parameter &Each : Kernel.Parameters)
    Texts.push_back(
        llvm::join(llvm::split(Each.Text, "__grid_constant__ "), ""));
  return Texts;
}

void printHead(const Family &Group, const std::string &Test, bool WithDefaults,
               llvm::StringRef Tail, Writer &Out) {
  const Kernel &Kernel = Group.kernel();
  std::vector<std::string> Parameters = {"const ksplit::Launch &" +
                                         localName(Kernel, "launch")};
  std::vector<std::string> Texts = hostParameters(Kernel);
  for (auto [Each, Text] : llvm::zip(Kernel.Parameters, Texts)) {
    Parameters.push_back(Text + (WithDefaults && !Each.Default.empty()
                                     ? " = " + Each.Default
                                     : ""));
  }
  printTemplateHead(Kernel, WithDefaults, Out);
  // Each file that sees a template has stages of its own, and so its own plan.
  std::string Linkage =
      Kernel.HasInternalLinkage || !Kernel.TemplateParameters.empty()
          ? "static inline "
          : "";
  if (Kernel.TemplateParameters.empty())
    return Out.list(Linkage + "void " + Group.Wrapper, Parameters, Tail);
  Out.line(Linkage + "std::enable_if_t<" + Test + ">");
  Out.list(Group.Wrapper, Parameters, Tail);
}

std::vector<std::string> argumentsOf(const Kernel &Kernel) {
  std::vector<std::string> Arguments;
  for (const Parameter &Each : Kernel.Parameters)
    Arguments.push_back(Kernel.Variables[Each.Id].Name);
  return Arguments;
}

void openWrapper(const Family &Group, const std::string &Test,
                 bool WithDefaults, Writer &Out) {
  const Kernel &Kernel = Group.kernel();
  printHead(Group, Test, WithDefaults, " {", Out);
  Out.indent();
  if (Group.IsSealed)
    Out.list("KSPLIT_EXPECT_PARAMETERS((" + Kernel.Name +
                 templateArguments(Kernel) + "), ",
             argumentsOf(Kernel), ");");
}

void printOriginalLaunch(const Kernel &Kernel, Writer &Out,
                         const std::string &StandIn = "") {
  Out.list(llvm::formatv(
               "{0}{1}<<<{2}.grid, {2}.block, {2}.sharedBytes, {2}.stream>>>",
               StandIn.empty() ? Kernel.Name : StandIn,
               templateArguments(Kernel), localName(Kernel, "launch")),
           argumentsOf(Kernel), ";");
}

/// With a cast where the name alone would be ambiguous.
std::string addressOfOriginal(const Kernel &Kernel) {
  std::string Original = Kernel.Name + templateArguments(Kernel);
  if (!Kernel.IsOverloaded)
    return Original;
  return "static_cast<void (*)(" + llvm::join(hostParameters(Kernel), ", ") +
         ")>(" + Original + ")";
}

void printCompanions(const Kernel &Kernel, const Names &Chosen, Writer &Out) {
  std::vector<std::string> Loaded = Chosen.Stages;
  if (!Chosen.Fallback.empty())
    Loaded.push_back(Chosen.Fallback);
  for (std::string &Name : Loaded)
    Name += templateArguments(Kernel);
  Out.line("// They are loaded whenever " + Kernel.Name + " is.");
  printTemplateHead(Kernel, false, Out);
  Out.list("static const ksplit::Companions " + Chosen.Companions,
           {addressOfOriginal(Kernel), "{" + llvm::join(Loaded, ", ") + "}"},
           ";");
  Out.blankLine();
}

std::string sealsOf(const SplitKernel &Source) {
  std::vector<std::string> Seals;
  for (uint64_t Each : Source.Seals)
    Seals.push_back(llvm::formatv("{0:x16}", Each));
  // As wide as a seal, so that the lines stay put when it is known.
  if (Seals.empty())
    Seals.push_back(llvm::formatv("{0:x16}", 0));
  return "ksplit::ownCode(), " + stringLiteral(Source.kernel().Name) + ", {" +
         llvm::join(Seals, ", ") + "}";
}

std::vector<std::string> termsOf(const SplitKernel &Source, const Names &Chosen,
                                 Form Wanted, bool IsSealed) {
  const Kernel &Kernel = Source.kernel();
  const program::Program &Parts = *Source.Parts;
  std::vector<std::string> Terms;
  auto Add = [&](bool Applies, llvm::StringRef Name,
                 const llvm::Twine &Value = "") {
    if (Applies)
      Terms.push_back(("." + Name + "(" + Value + ")").str());
  };
  // Slots are numbered in 32 bits. The queues' own size keeps them there.
  constexpr unsigned MostReshapedBlocks = 1 << 20;
  unsigned BatchBlocks = Parts.Limits.BatchBlocks;
  if (Parts.reshapes() && !Parts.IsQueued)
    BatchBlocks = std::min(BatchBlocks - 1, MostReshapedBlocks - 1) + 1;
  Add(Source.LeastThreads, "fromThreads", llvm::Twine(Source.LeastThreads));
  Add(Kernel.DependsOnArchitecture, "onlyFor",
      llvm::Twine(Source.Architecture / 10));
  Add(!Parts.KeptShared.empty(), "keepingShared",
      "sizeof(" + Chosen.SharedStruct + ")");
  Add(llvm::any_of(
          Parts.KeptShared,
          [&](VariableId Id) { return Kernel.Variables[Id].IsExtern; }),
      "keepingDynamicShared");
  Add(Parts.MovedBytes, "withArrays", llvm::Twine(Parts.MovedBytes));
  Add(BatchBlocks, "inBatchesOf", llvm::Twine(BatchBlocks));
  bool Waits = llvm::any_of(Parts.Loops, std::mem_fn(&program::Loop::Waits));
  Add(Waits, "waitingForLoops");
  // `tune` times each stage by itself.
  Add(!Waits && Wanted != Form::Comparing, "inOneLaunch");
  Add(Parts.Limits.HasNoFallback, "withNoFallback");
  Add(Parts.isUncut() && !Parts.Limits.HasNoFallback, "uncut");
  Add(Source.IsAdaptive, "adaptively");
  Add(!Chosen.Fallback.empty(), "fallingBackOn",
      Chosen.Fallback + templateArguments(Kernel));
  Add(Wanted == Form::Plain, "loadedAs",
      Chosen.Companions + templateArguments(Kernel));
  Add(IsSealed, "sealed", sealsOf(Source));
  return Terms;
}

void printPlan(const SplitKernel &Source, const Names &Chosen,
               llvm::ArrayRef<std::string> Terms, Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  std::string Original = Kernel.Name + templateArguments(Kernel);
  if (Kernel.IsOverloaded) {
    // Here the parameters may hide the names of their own types.
    std::vector<std::string> Types;
    for (const std::string &Name : argumentsOf(Kernel))
      Types.push_back("decltype(" + Name + ")");
    Original = "static_cast<void (*)(" + llvm::join(Types, ", ") + ")>(" +
               Original + ")";
  }
  std::vector<std::string> Stages;
  for (auto [Each, Name] : llvm::zip(Source.Parts->Stages, Chosen.Stages)) {
    std::string Stage = Name + templateArguments(Kernel);
    Stages.push_back(Each.BlockThreads   ? "ksplit::reshaped(" + Stage + ")"
                     : Each.SpillThreads ? "ksplit::spilling(" + Stage + ")"
                                         : Stage);
  }
  Out.line("static ksplit::Plan " + localName(Kernel, "plan") + "(");
  Out.indent(2);
  Out.line(stringLiteral(Kernel.DisplayName + Source.Label) + ", " + Original +
           ", {" + llvm::join(Stages, ", ") + "},");
  Out.line("ksplit::Terms()");
  Out.indent(2);
  for (const std::string &Each : Terms)
    Out.line(Each);
  Out.append(");");
  Out.indent(-4);
}

/// The user may have a Range too, or even a parameter of that name.
bool hidesRange(const Kernel &Kernel) {
  return Kernel.LocalIdentifiers.contains("Range");
}

std::string withRanges(const Kernel &Kernel, std::string Code) {
  for (llvm::StringRef Use : {"Range(", "Range::"})
    if (hidesRange(Kernel))
      Code = llvm::join(llvm::split(Code, Use), ("ksplit::" + Use).str());
  return Code;
}

/// What makes the wrapper run the original, and the ksplit::Arguments for each.
using Obstacles = std::vector<std::pair<std::string, const char *>>;

/// Prints the values that they need.
Obstacles prepareChecks(const SplitKernel &Source, Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  const program::Program &Parts = *Source.Parts;
  std::string Launch = localName(Kernel, "launch");
  std::string Trips = localName(Kernel, "trips");
  Obstacles All;
  if (Parts.isDispatch() && !Parts.IsDecidedOnDevice) {
    std::vector<Condition> Fits;
    for (const program::Stage &Each : Parts.Stages)
      Fits.push_back(Each.RunsIf);
    All.emplace_back(Condition::anyOf(Fits).IfFalse, "TakeHeaviestArm");
  }
  for (const std::string &Each : Parts.Readable)
    All.emplace_back("!(" + Each + ")", "HideSelector");
  std::vector<std::string> Counts;
  for (const program::Loop &Each : Parts.Loops)
    if (Each.Trips) {
      All.emplace_back(Trips + "[" + std::to_string(Counts.size()) + "] < 0",
                       "HideTripCount");
      Counts.push_back(
          withRanges(Kernel, tripsOf(*Source.Known, *Each.Trips, Launch)));
    }
  for (const std::string &Each :
       conditionsOf(*Source.Known, Parts.Checks, Launch))
    All.emplace_back("!" + withRanges(Kernel, Each), "MayOverlap");
  if (!hidesRange(Kernel) && !(Counts.empty() && Parts.Checks.empty()))
    Out.line("using ksplit::Range;");
  if (!Counts.empty()) {
    Out.open("const int64_t " + Trips + "[] = {");
    for (const std::string &Each : Counts)
      Out.line(Each + ",");
    Out.close("};");
  }
  return All;
}

void printChecks(const Obstacles &All, Writer &Out) {
  if (All.empty())
    return Out.line("[] { return ksplit::Arguments::Fit; },");
  Out.open("[&] {");
  for (const auto &[Test, Reason] : All) {
    Out.exitIf(Test, llvm::Twine("ksplit::Arguments::") + Reason);
  }
  Out.line("return ksplit::Arguments::Fit;");
  Out.close("},");
}

void printOriginalClosure(const Kernel &Kernel, const std::string &StandIn,
                          Writer &Out) {
  Out.open("[&] {");
  if (!StandIn.empty()) {
    Out.open("if (" + localName(Kernel, "plan") + ".fallsBackOnCopy(" +
             localName(Kernel, "launch") + "))");
    printOriginalLaunch(Kernel, Out, StandIn);
    Out.close("else");
    Out.indent();
  }
  printOriginalLaunch(Kernel, Out);
  Out.indent(StandIn.empty() ? 0 : -1);
  Out.close("},");
}

void printMemory(const Facts &Known, Writer &Out) {
  Out.open("{");
  printMemoryDescription(Known, Out);
  Out.close("}");
}

void printRun(const SplitKernel &Source, const Names &Chosen, Form Wanted,
              bool IsSealed, Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  printPlan(Source, Chosen, termsOf(Source, Chosen, Wanted, IsSealed), Out);
  Obstacles Checks = prepareChecks(Source, Out);
  Out.line((Wanted == Form::Plain ? "ksplit::runChain"
            : Wanted == Form::Checking
                ? "ksplit::checkChain"
                : localName(Kernel, "contest") + ".enter") +
           "<" + scratchType(Source, Chosen) + ">(");
  Out.indent(2);
  Out.line(localName(Kernel, "plan") + ", " + localName(Kernel, "launch") +
           ",");
  printChecks(Checks, Out);
  if (Wanted != Form::Comparing)
    printOriginalClosure(Kernel, Chosen.Fallback, Out);
  printLaunches(Source, Chosen, Out);
  if (Wanted == Form::Checking) {
    Out.append(",");
    printMemory(*Source.Known, Out);
  }
  Out.append(");");
  Out.indent(-2);
}

/// Each candidate is in the scope of those before it, so that all are alive.
void printContest(llvm::ArrayRef<SplitKernel> Splits,
                  llvm::ArrayRef<Names> Chosen, Writer &Out) {
  const Kernel &Kernel = Splits.front().kernel();
  std::string Contest = localName(Kernel, "contest");
  std::string Launch = localName(Kernel, "launch");
  // A part of the grid does a part of the work only if no thread asks its size.
  bool MayShrink =
      !Kernel.LocalIdentifiers.contains("gridDim") &&
      (Splits.front().Known->effects().HiddenDoes & ReadsBlockIndex) == 0;
  Out.line("ksplit::Contest " + Contest + "(" + Launch + ");");
  Out.open("{");
  Out.line("const ksplit::Launch &" + Launch + " = " + Contest + ".launch();");
  for (auto [Each, Own] : llvm::zip(Splits, Chosen)) {
    Out.open("{");
    printRun(Each, Own, Form::Comparing, /*IsSealed=*/false, Out);
  }
  Out.open(Contest + ".hold(" + stringLiteral(Kernel.DisplayName) +
           ", /*mayShrink=*/" + (MayShrink ? "true," : "false,"));
  printOriginalClosure(Kernel, "", Out);
  printMemory(*Splits.front().Known, Out);
  Out.close(");");
  for (size_t Depth = 0; Depth <= Splits.size(); ++Depth)
    Out.close();
  printOriginalLaunch(Kernel, Out);
}

/// \p Splits are all of one instance.
void printInstance(const Family &Group, llvm::ArrayRef<SplitKernel> Splits,
                   Form Wanted, bool WithDefaults, std::set<std::string> &Taken,
                   Writer &Out) {
  const Kernel &Kernel = Splits.front().kernel();
  std::vector<Names> Chosen;
  for (const SplitKernel &Each : Splits) {
    Chosen.emplace_back(*Each.Known, *Each.Parts, Taken);
    Out.blankLine();
    printStages(Each, Chosen.back(), Out);
    if (!Chosen.back().Fallback.empty())
      printFallback(Each, Chosen.back(), Out);
    if (Wanted == Form::Plain)
      printCompanions(Kernel, Chosen.back(), Out);
  }
  Out.line("// Stands for a launch of " + Kernel.Name +
           ": runs the stages, or the original where they");
  Out.line("// would be wrong or slower.");
  Out.locate(Kernel.Where);
  openWrapper(Group, instanceTest(Kernel), WithDefaults, Out);
  if (Wanted == Form::Comparing)
    printContest(Splits, Chosen, Out);
  else
    printRun(Splits.front(), Chosen.front(), Wanted, Group.IsSealed, Out);
  Out.close();
}

/// A wrapper that always runs the original.
void printPassThrough(const Family &Group, const std::string &Test,
                      bool WithDefaults, Writer &Out) {
  Out.blankLine();
  openWrapper(Group, Test, WithDefaults, Out);
  printOriginalLaunch(Group.kernel(), Out);
  Out.close();
}

std::vector<std::string> allTests(const Family &Group) {
  std::vector<std::string> Tests;
  for (const SplitKernel &Each : Group.Splits)
    Tests.push_back(instanceTest(Each.kernel()));
  Tests.erase(llvm::unique(Tests), Tests.end());
  if (!Group.kernel().TemplateParameters.empty())
    Tests.push_back(fallbackTest(Group));
  return Tests;
}

void printForwardDeclarations(const Family &Group, Writer &Out) {
  std::set<std::string> Printed;
  for (const SplitKernel &Each : Group.Splits)
    for (const std::string &Line : Each.kernel().ForwardDeclarations)
      if (Printed.insert(Line).second)
        Out.line(Line);
}

} // namespace

std::string printDeclarations(const Family &Group) {
  Writer Out;
  printForwardDeclarations(Group, Out);
  for (const std::string &Test : allTests(Group))
    printHead(Group, Test, true, ";", Out);
  return Out.text();
}

llvm::Expected<std::string> printDefinitions(const Family &Group, Form Wanted,
                                             bool WithDefaults, bool MapsLines,
                                             std::set<std::string> &Taken) {
  const Kernel &Kernel = Group.kernel();
  std::set<std::string> Conditions;
  for (const SplitKernel &Each : Group.Splits)
    Conditions.insert(Each.kernel().Conditions.begin(),
                      Each.kernel().Conditions.end());

  Writer Out(MapsLines);
  printForwardDeclarations(Group, Out);
  llvm::Error Conflict = withMacros(Group.Splits, Out, [&] {
    if (!Conditions.empty())
      Out.directive("#if " + llvm::join(Conditions, " && "));
    for (llvm::ArrayRef<SplitKernel> Rest = Group.Splits; !Rest.empty();) {
      llvm::ArrayRef<SplitKernel> Same =
          Rest.take_while([&](const SplitKernel &Each) {
            return Each.Known == Rest.front().Known;
          });
      printInstance(Group, Same, Wanted, WithDefaults, Taken, Out);
      Rest = Rest.drop_front(Same.size());
    }
    if (!Kernel.TemplateParameters.empty())
      printPassThrough(Group, fallbackTest(Group), WithDefaults, Out);
    if (Conditions.empty())
      return;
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
