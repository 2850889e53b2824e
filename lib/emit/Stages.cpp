#include "emit/Stages.h"
#include "analysis/host/HostText.h"
#include "emit/Copies.h"
#include "emit/Excerpts.h"
#include "emit/Frame.h"
#include "emit/SharedMemory.h"
#include "emit/SharedTables.h"
#include "emit/StageBody.h"
#include "emit/Warnings.h"
#include "emit/mappings/MappingPrinter.h"
#include "program/cuts/Placement.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;
using llvm::formatv;

namespace {

/// With its file, if that is not the kernel's.
std::string shortPlace(const StageSite &Site, const Location &At) {
  if (At.File == Site.kernel().Where.File)
    return describeLines(At.Line);
  std::string Name = stringLiteral(llvm::sys::path::filename(At.File));
  return Name.substr(1, Name.size() - 2) + ":" + std::to_string(At.Line);
}

std::string describePart(const StageSite &Site) {
  const program::Stage &Stage = Site.Stage;
  std::string Place = shortPlace(Site, Stage.From);
  std::string From = (Stage.IsAfter ? "After " : "From ") + Place;
  std::string Own = printerOf(Stage.Mapping).describe(Site, Place);
  if (Site.Variant.Stages.size() == 1 && !Own.empty())
    return Own;
  if (Site.Variant.Stages.size() == 1)
    return Site.Variant.LeftOut.empty() && Site.Variant.Constants.empty()
               ? "The whole kernel"
               : "The kernel";
  if (Stage.Finishes)
    return From + ", the rest of the loop on " +
           shortPlace(Site, Stage.Finishes->Where);
  if (!Stage.OutputLines.empty())
    return "The stores on " + describeLines(Stage.OutputLines) +
           ", and what feeds them";
  if (!Own.empty())
    return Own;
  if (!Stage.Within.empty())
    return From + " up to the next cut, in each round";
  if (&Stage == &Site.Variant.Stages.back())
    return From + " to the end";
  const program::Stage &Next = *std::next(&Stage);
  return From + " up to " + shortPlace(Site, Next.From) +
         (Next.OutputLines.empty() ? "" : ", less the later stages' stores");
}

std::string commentOn(const StageSite &Site) {
  const program::Variant &Variant = Site.Variant;
  std::string Assumed;
  if (Variant.Stages.size() == 1 && !Variant.Constants.empty())
    Assumed = " where " +
              HostText{Site.kernel()}.of(HostExpr::allOf(Variant.Constants));
  return "// " + describePart(Site) + Assumed +
         (Variant.LeftOut.empty() ? ""
                                  : ", less the arms from " +
                                        describeLines(Variant.leftOutLines())) +
         ".";
}

std::string boundsOf(const SplitKernel &Split,
                     const plan::StageSettings &Settings) {
  // Up to this size, a block launches with any number of registers.
  constexpr unsigned AlwaysLaunches = 256;
  constexpr uint64_t RegisterFile = 65536;
  constexpr uint64_t BlocksAlwaysHeld = 16;
  // ptxas sizes the spills by launch bounds alone, yet lays them out in whole
  // warps, so those of a partial warp would fall outside.
  if (Settings.SpillThreads) {
    // It ignores more blocks than a multiprocessor holds, and the cap with
    // them.
    uint64_t Resident = RegisterFile / Settings.Registers;
    uint64_t Bound = llvm::alignTo(
        std::max<uint64_t>(Settings.SpillThreads,
                           llvm::divideCeil(Resident, BlocksAlwaysHeld)),
        32);
    return formatv("__launch_bounds__({0}, {1}) ", Bound,
                   std::max<uint64_t>(1, Resident / Bound));
  }
  if (Settings.Registers)
    return "__maxnreg__(" + std::to_string(Settings.Registers) + ") ";
  unsigned Threads =
      Settings.Block == 0
          ? std::max(Split.kernel().MostThreads,
                     Split.Program->Limits.BlockThreads)
          : (Settings.Block > AlwaysLaunches ? Settings.Block : 0);
  return Threads ? "__launch_bounds__(" + std::to_string(Threads) + ") " : "";
}

/// Where the kernel's text asks for the pass that reads it, only that sees it.
void printInOwnPass(const SplitKernel &Split, Writer &Out,
                    llvm::function_ref<void()> Print) {
  const Kernel &Kernel = Split.kernel();
  bool IsForDevice = Kernel.DependsOnDevicePass || isHiddenFromHost(Split);
  if (Kernel.DependsOnArchitecture)
    Out.directive("#if __CUDA_ARCH__ == " + llvm::Twine(Split.Architecture));
  else if (IsForDevice)
    Out.directive("#ifdef __CUDA_ARCH__");
  Print();
  if (Kernel.DependsOnArchitecture || IsForDevice)
    Out.directive("#endif");
}

std::string recordedCut(const StageSite &Site) {
  return formatv("{0}.{1}.load({2})", Site.local("frame"), Site.Names.Record,
                 Site.local("lane"));
}

/// Keeps the threads that wait at this stage's cut.
void printRecordTest(const StageSite &Site, Writer &Out) {
  const program::Stage &Stage = Site.Stage;
  bool IsRecorded = Site.Variant.RecordedCuts.contains(Stage.Number);
  std::string Record = Site.local("frame") + "." + Site.Names.Record;
  if (IsRecorded)
    Out.exitIf(formatv("{0} != {1}", recordedCut(Site), Stage.Number));
  if (Stage.Number == 0)
    for (const FrameMember &Own : frameMembersOf(Site.Variant))
      Out.line(formatv("{0}.{1}.{2}({3});", Site.local("frame"), Own.Name,
                       Own.Start, Site.local("lane")));
  // A stage that runs again must not find the same thread waiting.
  if ((Stage.Number == 0 && !Site.Variant.RecordedCuts.empty()) ||
      (IsRecorded && !Stage.Within.empty()))
    Out.line(Record + ".save(" + Site.local("lane") + ", uint8_t(0));");
}

/// The tests of those among the stage's own parameters.
std::vector<HostExpr> constantsOf(const StageSite &Site) {
  std::vector<HostExpr> Tests;
  for (const HostExpr &Test : Site.Variant.Constants)
    Test.forEachPart([&](const HostExpr &Part) {
      // A later stage may restore a changed parameter, but only after this.
      if (Part.Kind == HostExpr::Sort::Argument &&
          llvm::any_of(parametersOf(Site), [&](const Parameter *Declared) {
            return Declared->Id == Site.kernel().Places[Part.Value].Owner;
          }))
        Tests.push_back(Test);
    });
  return Tests;
}

std::string assumptionOf(const Kernel &Kernel, const HostExpr &Test) {
  const HostExpr &Left = Test.Operands.front();
  if (Left.Kind != HostExpr::Sort::Call)
    return "__builtin_assume(" + HostText{Kernel}.of(Test) + ");";
  // nvcc draws no alignment from __builtin_assume.
  std::string Pointer = HostText{Kernel}.of(Left.Operands.front());
  return Pointer + " = " + inRuntime("aligned(") + Pointer + ");";
}

/// The user's statements, with what keeps their shared memory around them.
void printStatements(const StageSite &Site, Writer &Out) {
  const program::Stage &Stage = Site.Stage;
  bool Saves = !Stage.SavesShared.empty();
  if (Site.Variant.RecordedCuts.contains(Stage.Number) &&
      (Saves || !Stage.RestoresShared.empty()))
    Out.exitIf(formatv("!__syncthreads_or({0} == {1})", recordedCut(Site),
                       Stage.Number));
  printSharedPrologue(Site, Out);
  if (notesSuspension(Site))
    Out.line("bool " + Site.local("suspends") + " = false;");
  if (returnsToSave(Site))
    Out.open("[&]() " + runtimeMacro("INLINED {"));
  printRecordTest(Site, Out);
  // The names keep their types, and are no constants to the language.
  for (const HostExpr &Test : constantsOf(Site))
    Out.line(assumptionOf(Site.kernel(), Test));
  // The user's own blockDim may not share a scope with its stand-in.
  bool NeedsScope =
      llvm::any_of(Site.kernel().Variables, [](const Variable &Named) {
        return Named.Kind != Storage::Parameter &&
               llvm::is_contained(BuiltinNames, Named.Name);
      });
  if (NeedsScope)
    Out.open("{");
  Out.callCopies(Site.Names.Copies);
  printStageBody(Site, Out);
  Out.callCopies({});
  if (NeedsScope)
    Out.close();
  if (returnsToSave(Site))
    Out.close("}();");
  if (Saves)
    printSharedEpilogue(Site, Out);
  printTableSaves(Site, Out);
}

void printUnwrappings(llvm::ArrayRef<const Parameter *> Taken, Writer &Out) {
  for (const Parameter *Declared : Taken)
    if (!Declared->Unwrapping.empty())
      Out.line(Declared->Unwrapping);
}

void printStage(const SplitKernel &Split, const StageSite &Site,
                const std::string &Name, Writer &Out) {
  const Kernel &Kernel = Site.kernel();
  const MappingPrinter &Mapping = printerOf(Site.Stage.Mapping);
  std::vector<std::string> Parameters;
  for (const Parameter *Declared : parametersOf(Site))
    Parameters.push_back(Declared->Text);
  llvm::append_range(Parameters, Mapping.parameters(Site));
  size_t Start = Out.text().size();
  Out.locate(Kernel.Where);
  printTemplateHead(Kernel, false, Out);
  Out.list(runtimeMacro("STAGE ") + boundsOf(Split, Site.Stage.Settings) + Name,
           Parameters, " {");
  Out.indent();
  // The comment follows the line that says which threads these are.
  size_t HeadEnd = Out.text().size();
  if (Site.Stage.Settings.SpillThreads)
    Out.line(runtimeMacro("SPILL_TO_SHARED();"));
  printInOwnPass(Split, Out, [&] {
    printUnwrappings(parametersOf(Site), Out);
    if (!Site.Variant.Guard.isTrue())
      Out.exitIf(HostText{Kernel}.ofTest(!Site.Variant.Guard));
    printTableRestores(Site, Out);
    size_t EntryStart = Out.text().size();
    Mapping.printEntry(Site, Out);
    if (EntryStart == HeadEnd &&
        llvm::StringRef(Out.text()).drop_front(HeadEnd).count('\n') == 1)
      HeadEnd = Out.text().size();
    printStatements(Site, Out);
    Mapping.printExit(Site, Out);
  });
  Out.close();
  Out.annotate(HeadEnd, Start, commentOn(Site));
}

void printTypes(const Kernel &Kernel, const program::Variant &Variant,
                const VariantNames &Names, Writer &Out) {
  if (!Names.SharedStruct.empty())
    printSharedStruct(Kernel, Variant, Names, Out);
  if (!Names.TablesStruct.empty())
    printTablesStruct(Kernel, Variant, Names, Out);
  if (!Names.Frame.empty())
    printFrame(Kernel, Variant, Names, Out);
  if (const MappingPrinter *Declarer = declarerOf(Variant);
      Declarer && Declarer->needsTypeName(Variant))
    Out.line("using " + Names.MappingType + " = " +
             Declarer->type(Variant, Names) + ";");
  Out.blankLine();
}

} // namespace

std::vector<const Parameter *> parametersOf(const StageSite &Site) {
  std::set<VariableId> Mentioned;
  forEachNode(Site.Stage.Body, [&](const Node &Part) {
    Mentioned.insert(Part.Mentions.begin(), Part.Mentions.end());
  });
  Site.Variant.Guard.forEachPart([&](const HostExpr &Part) {
    if (Part.Kind == HostExpr::Sort::Argument)
      Mentioned.insert(Site.kernel().Places[Part.Value].Owner);
  });
  std::vector<const Parameter *> Taken;
  for (const Parameter &Declared : Site.kernel().Parameters)
    if (Site.Variant.IsPlainCopy || Mentioned.contains(Declared.Id))
      Taken.push_back(&Declared);
  return Taken;
}

void printTemplateHead(const Kernel &Kernel, bool WithDefaults, Writer &Out) {
  std::vector<std::string> Parameters;
  for (const TemplateParameter &Declared : Kernel.TemplateParameters)
    Parameters.push_back(Declared.Text +
                         (WithDefaults && !Declared.Default.empty()
                              ? " = " + Declared.Default
                              : ""));
  if (!Parameters.empty())
    Out.line("template <" + llvm::join(Parameters, ", ") + ">");
}

std::string templateArguments(const Kernel &Kernel) {
  std::vector<std::string> Arguments;
  for (const TemplateParameter &Declared : Kernel.TemplateParameters)
    Arguments.push_back(Declared.Name + (Declared.IsPack ? "..." : ""));
  return Arguments.empty() ? "" : "<" + llvm::join(Arguments, ", ") + ">";
}

void printFallback(const SplitKernel &Split, const Names &Names, Writer &Out) {
  const Kernel &Kernel = Split.kernel();
  std::vector<std::string> Parameters;
  for (const Parameter &Declared : Kernel.Parameters)
    Parameters.push_back(Declared.Text);
  Out.line("// " + Kernel.Name +
           " with fewer registers. It runs where the stages cannot.");
  printTemplateHead(Kernel, false, Out);
  CallSet Expanded;
  // The stages have expanded the same calls.
  llvm::cantFail(program::exposeLambdas(*Split.Analysis, Expanded));
  program::Stage Whole{{}, Split.Analysis->flowOf(Kernel.Body, Expanded)};
  Out.list("static __global__ void " +
               boundsOf(Split, {Split.Program->Limits.Registers}) +
               Names.Fallback,
           Parameters, " {");
  Out.indent();
  printInOwnPass(Split, Out, [&] {
    printUnwrappings(
        llvm::to_vector(llvm::make_pointer_range(Kernel.Parameters)), Out);
    printStageBody({*Split.Analysis, {}, Whole, {}}, Out);
  });
  // Another architecture has no copy, and must not seem to have run one.
  if (Kernel.DependsOnArchitecture) {
    Out.directive("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != " +
                  llvm::Twine(Split.Architecture));
    Out.line("__trap();");
    Out.directive("#endif");
  }
  Out.close();
  Out.blankLine();
}

void printStages(const SplitKernel &Split, const Names &Names, Writer &Out) {
  const program::Program &Program = *Split.Program;
  for (auto [Variant, Own] : llvm::zip(Program.Variants, Names.Variants))
    printTypes(Split.kernel(), Variant, Own, Out);
  std::vector<StageSite> Sites;
  for (auto [Variant, Own] : llvm::zip(Program.Variants, Names.Variants))
    for (const program::Stage &Stage : Variant.Stages)
      Sites.push_back({*Split.Analysis, Variant, Stage, Own});
  bool HasCopies = !Program.edits().Copies.empty() || !Names.Excerpts.empty();
  bool Silences = HasCopies || llvm::any_of(Sites, mayDrawWarnings);
  if (Silences)
    Out.line(runtimeMacro("BEGIN_STAGES"));
  if (HasCopies)
    printInOwnPass(Split, Out, [&] {
      printExcerpts(Split, Names, Out);
      printCopies(Split, Names, Out);
    });
  for (auto [Site, Name] : llvm::zip(Sites, Names.stages())) {
    if (&Site != &Sites.front())
      Out.blankLine();
    printStage(Split, Site, Name, Out);
  }
  if (Silences)
    Out.line(runtimeMacro("END_STAGES"));
  Out.blankLine();
}

std::string describeLoops(const std::set<unsigned> &Lines) {
  return (Lines.size() == 1 ? "the loop on " : "the loops on ") +
         describeLines(llvm::to_vector(Lines));
}

std::string describeLines(llvm::ArrayRef<unsigned> Lines) {
  return llvm::formatv("line{0} {1:$[, ]}", Lines.size() > 1 ? "s" : "",
                       llvm::iterator_range(Lines));
}

} // namespace ksplit::emit
