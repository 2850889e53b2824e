#include "emit/HostSteps.h"
#include "analysis/host/HostText.h"
#include "emit/Stages.h"
#include "emit/mappings/MappingPrinter.h"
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

  void print() {
    printValues();
    for (const program::Case &Choice : Program.Steps) {
      std::string Test = testOf(Choice);
      bool IsFirst = &Choice == &Program.Steps.front();
      if (IsFirst && Test.empty())
        return printCase(Choice);
      std::string Head = Test.empty() ? "{" : "if (" + Test + ") {";
      Out.indent(IsFirst ? 0 : -1);
      Out.open((IsFirst ? "" : "} else ") + Head);
      printCase(Choice);
    }
    if (!Program.Steps.empty())
      Out.close();
  }

private:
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
      Text.Range = "ksplit2::Range";
    else if (usesRanges())
      Out.line("using ksplit2::Range;");
    for (auto [Index, Count] : llvm::enumerate(Program.TripCounts)) {
      Text.TripCounts.push_back(localName(
          Kernel, "trips" + (Index ? "_" + std::to_string(Index + 1) : "")));
      Out.line("const int64_t " + Text.TripCounts.back() + " = " +
               Text.of(Count) + ";");
    }
  }

  /// Empty if it always holds.
  std::string testOf(const program::Case &Choice) const {
    std::string Test = Choice.Test.isTrue() ? "" : Text.of(Choice.Test);
    if (!Choice.LeastThreads)
      return Test;
    bool IsLoose = Choice.Test.Kind == HostExpr::Sort::Operator &&
                   Choice.Test.Operands.size() > 1 && !Choice.Test.is("&&") &&
                   !Choice.Test.isComparison();
    if (!Test.empty())
      Test = (IsLoose ? "(" + Test + ")" : Test) + " && ";
    return formatv("{0}{1}.hasThreads({2})", Test, Run, Choice.LeastThreads);
  }

  void printNeeds(const program::Variant &Variant, const VariantNames &Own) {
    auto Add = [&](bool Applies, const char *Member,
                   const llvm::Twine &Value = "") {
      if (Applies)
        Out.line(Run + "." + Member + "(" + Value + ");");
    };
    Add(!Variant.KeptShared.empty(), "keepShared",
        "sizeof(" + Own.SharedStruct + ")");
    Add(llvm::any_of(Variant.KeptShared,
                     [&](model::VariableId Id) {
                       return Kernel.Variables[Id].IsExtern;
                     }),
        "keepDynamicShared");
    Add(Variant.MovedBytes, "keepArrays", llvm::Twine(Variant.MovedBytes));
    Add(Variant.BatchBlocks, "limitBatches", llvm::Twine(Variant.BatchBlocks));
    Add(Variant.waitsForLoops(), "waitForLoops");
  }

  void printCase(const program::Case &Choice) {
    const VariantNames &Own = Names.Variants[Choice.Variant];
    for (const analysis::Precondition &Needed : Choice.Requires)
      Out.line(Run + "." + Text.of(Needed) + ";");
    printNeeds(Program.Variants[Choice.Variant], Own);
    if (const auto *Only =
            Choice.Steps.size() == 1
                ? std::get_if<program::Launch>(&Choice.Steps.front())
                : nullptr;
        Only && printerFor(*Only).launchesAsWritten(siteOf(*Only)))
      return Out.line(Run + ".stage(" + operandsOf(*Only) + ");");
    Out.open(formatv("{0}.stages([&]({1} &{2}) {{", Run,
                     Own.MappingType.empty()
                         ? "ksplit2::Grid<" + Own.Frame + ">"
                         : Own.MappingType + "::Grid",
                     Choice.Steps.empty() ? "" : localName(Kernel, "grid")));
    printSequence(Choice.Steps);
    Out.close("});");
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
      Out.open(formatv("ksplit2::{0}, [&] {{ // the loop on line {1}",
                       Loop.Times
                           ? "repeat(" + Text.of(*Loop.Times)
                           : "repeatUntilDone(" + localName(Kernel, "grid"),
                       Loop.Line));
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

void printHostSteps(const SplitKernel &Split, const Names &Names, Writer &Out) {
  StepPrinter(Split, Names, Out).print();
}

} // namespace ksplit::emit
