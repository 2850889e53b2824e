#include "analysis/host/HostText.h"
#include "program/Program.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::program {
using llvm::formatv;

static void dumpSteps(llvm::raw_ostream &Out, const analysis::HostText &Text,
                      const Sequence &Steps, unsigned Indent) {
  for (const HostStep &Next : Steps) {
    Out.indent(Indent);
    if (const auto *Launched = std::get_if<Launch>(&Next)) {
      Out << formatv("launch {0}.{1}\n", Launched->Variant + 1,
                     Launched->Stage + 1);
      continue;
    }
    const Repeat &Loop = std::get<Repeat>(Next);
    Out << "repeat " << (Loop.Times ? Text.of(*Loop.Times) : "until done")
        << "\n";
    dumpSteps(Out, Text, Loop.Body, Indent + 2);
  }
}

static void dumpVariant(llvm::raw_ostream &Out, const analysis::HostText &Text,
                        const Variant &Shown) {
  if (!Shown.Guard.isTrue())
    Out << "  guard " << Text.ofTest(Shown.Guard) << "\n";
  for (const Field &Carried : llvm::reverse(Shown.Fields))
    if (Carried.isInFrame())
      Out << "  field " << Carried.Name << "\n";
  for (auto [Index, Stage] : llvm::enumerate(Shown.Stages))
    Out << formatv("  stage {0}: line {1}, {2}, saves {3} B, restores {4} B\n",
                   Index + 1, Stage.From.Line, plan::nameOf(Stage.Mapping),
                   Stage.SavedBytes, Stage.RestoredBytes);
}

void dump(llvm::raw_ostream &Out, const model::Kernel &Kernel,
          const Program &Shown) {
  analysis::HostText Text{Kernel};
  for (const analysis::HostExpr &Count : Shown.TripCounts) {
    Text.TripCounts.push_back(formatv("trips{0}", Text.TripCounts.size() + 1));
    Out << Text.TripCounts.back() << " = " << Text.of(Count) << "\n";
  }
  for (auto [Index, Variant] : llvm::enumerate(Shown.Variants)) {
    Out << "variant " << Index + 1 << "\n";
    dumpVariant(Out, Text, Variant);
  }
  for (const Case &Choice : Shown.Steps) {
    Out << "if " << Text.ofTest(Choice.Test);
    if (Choice.LeastThreads)
      Out << ", from " << Choice.LeastThreads << " threads";
    Out << "\n";
    for (const analysis::Precondition &Needed : Choice.Requires)
      Out << "  " << Text.of(Needed) << "\n";
    dumpSteps(Out, Text, Choice.Steps, 2);
  }
}

} // namespace ksplit::program
