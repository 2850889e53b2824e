#include "emit/HostSteps.h"
#include "analysis/host/HostText.h"
#include "emit/Stages.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using analysis::HostExpr;
using llvm::formatv;

namespace {

class StepPrinter {
public:
  StepPrinter(const SplitKernel &Split, const emit::Names &Names, Writer &Out)
      : Split(Split), Kernel(Split.kernel()), Program(*Split.Program),
        Names(Names), Out(Out), Run(localName(Kernel, "run")),
        Text{Kernel, localName(Kernel, "launch")} {}

  void print(const std::string &LastCall) {
    printValues();
    const program::Select &Cases = Program.Steps;
    if (Cases.empty() || !testOf(Cases.front()).empty())
      printChoice();
    else if (plainLaunchOf(Cases.front()))
      printCase(Cases.front());
    else
      return printCase(Cases.front(), LastCall);
    if (!LastCall.empty())
      Out.line(Run + "." + LastCall + ";");
  }

private:
  void printChoice() {
    bool IsBraced =
        !llvm::all_of(Program.Steps, [&](const program::Case &Choice) {
          return plainLaunchOf(Choice) && preparationsOf(Choice).empty();
        });
    for (const program::Case &Choice : Program.Steps) {
      std::vector<std::string> Words;
      if (&Choice != &Program.Steps.front()) {
        Out.indent(-1);
        Words.emplace_back(IsBraced ? "} else" : "else");
      }
      if (std::string Test = testOf(Choice); !Test.empty())
        Words.push_back("if (" + Test + ")");
      Out.open(llvm::join(Words, " ") + (IsBraced ? " {" : ""));
      printCase(Choice);
    }
    if (IsBraced)
      Out.close();
    else if (!Program.Steps.empty())
      Out.indent(-1);
  }

  bool usesRanges() const {
    bool Uses = !Program.TripCounts.empty();
    for (const program::Case &Choice : Program.Steps)
      for (const analysis::Precondition &Needed : Choice.Requires)
        for (const HostExpr &Operand : Needed.Operands)
          Operand.forEachPart([&](const HostExpr &Part) {
            Uses |= Part.Kind == HostExpr::Sort::Range ||
                    Part.Kind == HostExpr::Sort::RangeBelow;
          });
    return Uses;
  }

  void printValues() {
    // The user may have a Range too, or even a parameter of that name.
    if (Kernel.LocalIdentifiers.contains("Range") || Kernel.Name == "Range")
      Text.Range = inRuntime("Range");
    else if (usesRanges())
      Out.line("using " + inRuntime("Range;"));
    for (auto [Index, Count] : llvm::enumerate(Program.TripCounts)) {
      Text.TripCounts.push_back(localName(
          Kernel, "trips" + (Index ? "_" + std::to_string(Index + 1) : "")));
      Out.line("const int64_t " + Text.TripCounts.back() + " = " +
               Text.of(Count) + ";");
    }
  }

  /// Empty if it always holds.
  std::string testOf(const program::Case &Choice) const {
    // A test of the size joins the tree as one more of the wrapper's values.
    analysis::HostText Extended = Text;
    std::vector<HostExpr> Tests = {Choice.Test};
    for (auto [Member, Threads] : {std::pair("hasThreads", Choice.LeastThreads),
                                   {"hasAtMost", Choice.MostThreads}}) {
      if (Threads == 0)
        continue;
      Tests.push_back(
          HostExpr::leaf(HostExpr::Sort::TripCount,
                         static_cast<int64_t>(Extended.TripCounts.size())));
      Extended.TripCounts.push_back(
          formatv("{0}.{1}({2})", Run, Member, Threads));
    }
    HostExpr All = HostExpr::allOf(Tests);
    return All.isTrue() ? "" : Extended.of(All);
  }

  /// The calls on the run that come before the stages.
  std::vector<std::string> preparationsOf(const program::Case &Choice) const {
    const program::Variant &Variant = Program.Variants[Choice.Variant];
    const VariantNames &Own = Names.Variants[Choice.Variant];
    std::vector<std::string> Calls;
    for (const analysis::Precondition &Needed : Choice.Requires)
      Calls.push_back(Text.of(Needed));
    auto Add = [&](bool Applies, const char *Member,
                   const llvm::Twine &Value = "") {
      if (Applies)
        Calls.push_back(formatv("{0}({1})", Member, Value));
    };
    Add(!Variant.KeptShared.empty(), "keepShared",
        "sizeof(" + Own.SharedStruct + ")");
    Add(llvm::any_of(Variant.KeptShared,
                     [&](model::VariableId Id) {
                       return Kernel.Variables[Id].IsExtern;
                     }),
        "keepDynamicShared");
    Add(!Variant.SharedTables.empty(), "keepTables",
        "sizeof(" + Own.TablesStruct + ")");
    Add(Variant.MovedBytes, "keepArrays", llvm::Twine(Variant.MovedBytes));
    Add(Variant.BatchBlocks, "limitBatches", llvm::Twine(Variant.BatchBlocks));
    Add(Variant.waitsForLoops(), "waitForLoops");
    return Calls;
  }

  /// Null unless the case is one launch, in the user's own configuration.
  const program::Launch *plainLaunchOf(const program::Case &Choice) const {
    const auto *Only = Choice.Steps.size() == 1
                           ? std::get_if<program::Launch>(&Choice.Steps.front())
                           : nullptr;
    return Only && printerFor(*Only).launchesAsWritten(siteOf(*Only)) ? Only
                                                                      : nullptr;
  }

  /// \p Chained is a call on the result of `stages`.
  void printCase(const program::Case &Choice, const std::string &Chained = "") {
    const VariantNames &Own = Names.Variants[Choice.Variant];
    for (const std::string &Call : preparationsOf(Choice))
      Out.line(Run + "." + Call + ";");
    if (const program::Launch *Only = plainLaunchOf(Choice))
      return Out.line(Run + ".stage(" + operandsOf(*Only) + ");");
    Out.open(formatv("{0}.stages([&]({1} &{2}) {{", Run,
                     Own.MappingType.empty()
                         ? inRuntime("Grid<") + Own.Frame + ">"
                         : Own.MappingType + "::Grid",
                     Choice.Steps.empty() ? "" : localName(Kernel, "grid")));
    printSequence(Choice.Steps);
    Out.close(Chained.empty() ? "});" : "})." + Chained + ";");
  }

  StageSite siteOf(const program::Launch &Step) const {
    const program::Variant &Variant = Program.Variants[Step.Variant];
    return {*Split.Analysis, Variant, Variant.Stages[Step.Stage],
            Names.Variants[Step.Variant]};
  }

  const MappingPrinter &printerFor(const program::Launch &Step) const {
    return printerOf(siteOf(Step).Stage.Mapping);
  }

  std::string operandsOf(const program::Launch &Step) const {
    std::string Operands = Names.Variants[Step.Variant].Stages[Step.Stage] +
                           templateArguments(Kernel);
    for (const model::Parameter *Declared : parametersOf(siteOf(Step)))
      Operands += ", " + Kernel.Variables[Declared->Id].Name;
    return Operands;
  }

  void printSequence(const program::Sequence &Steps) {
    for (const program::HostStep &Next : Steps) {
      if (const auto *Step = std::get_if<program::Launch>(&Next)) {
        Out.line(printerFor(*Step).launch(siteOf(*Step), operandsOf(*Step)) +
                 ";");
        continue;
      }
      const auto &Loop = std::get<program::Repeat>(Next);
      Out.open(inRuntime(
          formatv("{0}, [&] {{ // the loop on line {1}",
                  Loop.Times ? "repeat(" + Text.of(*Loop.Times)
                             : "repeatUntilDone(" + localName(Kernel, "grid"),
                  Loop.Line)));
      printSequence(Loop.Body);
      Out.close("});");
    }
  }

  const SplitKernel &Split;
  const model::Kernel &Kernel;
  const program::Program &Program;
  const emit::Names &Names;
  Writer &Out;
  std::string Run;
  analysis::HostText Text;
};

} // namespace

void printHostSteps(const SplitKernel &Split, const Names &Names, Writer &Out,
                    const std::string &LastCall) {
  StepPrinter(Split, Names, Out).print(LastCall);
}

} // namespace ksplit::emit
