#include "emit/Stages.h"
#include "emit/Entry.h"
#include "emit/SharedMemory.h"
#include "emit/StageBody.h"
#include "emit/StageValues.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

namespace {

void printFrame(const SplitKernel &Source, const Names &Chosen, Writer &Out) {
  const program::Program &Parts = *Source.Parts;
  // An unnamed namespace would make nvcc's stubs ambiguous beside the user's
  // own.
  std::string Layout = Source.kernel().Scope + Chosen.Frame +
                       (Parts.recordsInFrame() ? Chosen.Record : "");
  for (const std::vector<unsigned> &Slot : Parts.Slots) {
    for (unsigned Index : Slot)
      Layout += fieldType(Source.kernel(), Parts.Fields[Index]) +
                Chosen.Fields[Index];
    Layout += ";";
  }
  std::string Space =
      "layout_" + llvm::utohexstr(uint32_t(llvm::xxh3_64bits(Layout)), true);
  Out.line(
      "// Keeps this frame apart from another library's of the same name.");
  Out.line("inline namespace " + Space + " {");
  Out.line("// What a warp carries between stages: " +
           llvm::Twine(Parts.FrameBytes) + " bytes a thread.");
  Out.open("struct " + Chosen.Frame + " {");
  for (const std::vector<unsigned> &Slot : Parts.Slots) {
    if (Slot.size() > 1)
      Out.open("union {");
    for (unsigned Index : Slot)
      Out.line(fieldType(Source.kernel(), Parts.Fields[Index]) + " " +
               Chosen.Fields[Index] + ";");
    if (Slot.size() > 1)
      Out.close("};");
  }
  if (Parts.recordsInFrame())
    Out.line("ksplit::Field<uint8_t> " + Chosen.Record + ";");
  Out.close("};");
  Out.line("static_assert(sizeof(" + Chosen.Frame + ") == 32 * " +
           llvm::Twine(Parts.FrameBytes) +
           ", \"ksplit: stale, or the host sees other types\");");
  Out.line("} // namespace " + Space);
  Out.blankLine();
}

std::string describeStage(const SplitKernel &Source, size_t Index) {
  const std::vector<program::Stage> &Stages = Source.Parts->Stages;
  auto Show = [](const Location &At) {
    std::string Name = stringLiteral(llvm::sys::path::filename(At.File));
    return Name.substr(1, Name.size() - 2) + ":" + std::to_string(At.Line);
  };
  std::string From =
      (Stages[Index].IsAfter ? "the end of " : "") + Show(Stages[Index].From);
  std::string Text = "// Stage " + std::to_string(Index + 1) + " of " +
                     std::to_string(Stages.size()) + ": ";
  if (Source.Parts->isUncut())
    return Text + "the whole kernel.";
  if (Source.Parts->isDispatch())
    return Text + (Stages[Index].LeftOutLines.empty()
                       ? "the whole kernel."
                       : "the whole kernel, less the arms from " +
                             describeLines(Stages[Index].LeftOutLines) + ".");
  if (const Statement *Loop = Stages[Index].Finishes)
    return Text + "from " + From + ", all that is left of the loop on line " +
           std::to_string(Loop->Where.Line) + ".";
  if (!Stages[Index].OutputLines.empty())
    return Text + "the stores on " + describeLines(Stages[Index].OutputLines) +
           ", and what feeds them.";
  if (Source.Parts->IsQueued)
    return Text + (Index == 0 ? "from the start, up to the queues."
                              : "the threads queued at " + From + ".");
  if (!Stages[Index].Within.empty())
    return Text + From + " up to the next cut, in each round.";
  bool IsLast = Index + 1 == Stages.size();
  Text += From +
          (IsLast ? " to the end" : " up to " + Show(Stages[Index + 1].From));
  return Text + (!IsLast && !Stages[Index + 1].OutputLines.empty()
                     ? ", less the later stages' stores."
                     : ".");
}

std::string limitOf(const SplitKernel &Source, const program::Stage &Part) {
  // Up to this size, a block launches with any number of registers.
  constexpr unsigned AlwaysLaunches = 256;
  constexpr uint64_t RegisterFile = 65536;
  // ptxas sizes the spills by launch bounds alone, yet lays them out in whole
  // warps, so those of a partial warp would fall outside.
  if (uint64_t Bound = llvm::alignTo(Part.SpillThreads, 32))
    return llvm::formatv(
        "__launch_bounds__({0}, {1}) ", Bound,
        std::max<uint64_t>(1, RegisterFile / Part.RegisterCap / Bound));
  if (Part.RegisterCap)
    return "__maxnreg__(" + std::to_string(Part.RegisterCap) + ") ";
  unsigned Threads =
      Part.BlockThreads == 0
          ? std::max(Source.kernel().MostThreads,
                     Source.Parts->Limits.BlockThreads)
          : (Part.BlockThreads > AlwaysLaunches ? Part.BlockThreads : 0);
  return Threads ? "__launch_bounds__(" + std::to_string(Threads) + ") " : "";
}

/// Where the kernel's text asks for the pass that reads it, only that sees it.
void printInOwnPass(const SplitKernel &Source, Writer &Out,
                    llvm::function_ref<void()> Print) {
  const Kernel &Kernel = Source.kernel();
  if (Kernel.DependsOnArchitecture)
    Out.directive("#if __CUDA_ARCH__ == " + llvm::Twine(Source.Architecture));
  else if (Kernel.DependsOnDevicePass)
    Out.directive("#ifdef __CUDA_ARCH__");
  Print();
  if (Kernel.DependsOnArchitecture || Kernel.DependsOnDevicePass)
    Out.directive("#endif");
}

void printStage(const SplitKernel &Source, size_t Index, const Names &Chosen,
                Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  const program::Stage &Printed = Source.Parts->Stages[Index];
  std::vector<std::string> Parameters;
  Entry Way(Source, Printed, Chosen);
  for (const Entry::Parameter &Each : Way.parameters())
    Parameters.push_back(Each.Declaration);

  Out.line(describeStage(Source, Index));
  Out.locate(Kernel.Where);
  printTemplateHead(Kernel, false, Out);
  Out.list("static __global__ void " + limitOf(Source, Printed) +
               Chosen.Stages[Index],
           Parameters, " {");
  Out.indent();
  if (Printed.SpillThreads)
    Out.line("KSPLIT_SPILL_TO_SHARED();");
  printInOwnPass(Source, Out, [&] {
    Way.print(Out, [&] {
      printStageBody(Kernel, *Source.Parts, Printed, Chosen, Out);
    });
  });
  Out.close();
}

} // namespace

void printTemplateHead(const Kernel &Kernel, bool WithDefaults, Writer &Out) {
  std::vector<std::string> Parameters;
  for (const TemplateParameter &Each : Kernel.TemplateParameters)
    Parameters.push_back(Each.Text + (WithDefaults && !Each.Default.empty()
                                          ? " = " + Each.Default
                                          : ""));
  if (!Parameters.empty())
    Out.line("template <" + llvm::join(Parameters, ", ") + ">");
}

std::string templateArguments(const Kernel &Kernel) {
  std::vector<std::string> Arguments;
  for (const TemplateParameter &Each : Kernel.TemplateParameters)
    Arguments.push_back(Each.Name);
  return Arguments.empty() ? "" : "<" + llvm::join(Arguments, ", ") + ">";
}

void printFallback(const SplitKernel &Source, const Names &Chosen,
                   Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  std::vector<std::string> Parameters;
  for (const Parameter &Each : Kernel.Parameters)
    Parameters.push_back(Each.Text);
  Out.line("// " + Kernel.Name +
           " with fewer registers. It runs where the stages cannot.");
  printTemplateHead(Kernel, false, Out);
  program::Stage Whole{{}, Source.Known->flowOf(Kernel.Body)};
  Whole.RegisterCap = Source.Parts->Limits.Registers;
  Out.list("static __global__ void " + limitOf(Source, Whole) + Chosen.Fallback,
           Parameters, " {");
  Out.indent();
  printInOwnPass(Source, Out,
                 [&] { printStageBody(Kernel, {}, Whole, Chosen, Out); });
  // Another architecture has no copy, and must not seem to have run one.
  if (Kernel.DependsOnArchitecture) {
    Out.directive("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != " +
                  llvm::Twine(Source.Architecture));
    Out.line("__trap();");
    Out.directive("#endif");
  }
  Out.close();
  Out.blankLine();
}

void printStages(const SplitKernel &Source, const Names &Chosen, Writer &Out) {
  if (!Chosen.SharedStruct.empty())
    printSharedStruct(Source, Chosen, Out);
  if (!Chosen.Frame.empty())
    printFrame(Source, Chosen, Out);
  Out.directive("#pragma nv_diagnostic push");
  Out.line("// A stage holds only part of the code.");
  Out.directive("#pragma nv_diag_suppress 111, 128, 177, 549, 550");
  Out.line("// No jump may pass an initializer.");
  Out.directive("#pragma nv_diag_error 546");
  for (size_t Index = 0; Index < Source.Parts->Stages.size(); ++Index) {
    Out.blankLine();
    printStage(Source, Index, Chosen, Out);
  }
  Out.directive("#pragma nv_diagnostic pop");
  Out.blankLine();
}

std::string describeLines(llvm::ArrayRef<unsigned> Lines) {
  return llvm::formatv("line{0} {1:$[, ]}", Lines.size() > 1 ? "s" : "",
                       llvm::iterator_range(Lines));
}

std::string inKernelScope(const Kernel &Kernel, std::string Code) {
  for (const std::string &Name : llvm::reverse(Kernel.Reopened))
    Code =
        "namespace " + Name + " {\n" + Code + "} // namespace " + Name + "\n";
  return Code;
}

const Anchor &anchorOf(llvm::ArrayRef<SplitKernel> Splits) {
  const Anchor *Latest = &Splits.front().kernel().Anchors.front();
  for (const SplitKernel &Each : Splits)
    for (CallId Id : Each.Parts->Expanded)
      if (const Anchor &Needed =
              Each.kernel().Anchors[Each.kernel().Calls[Id].EarliestAnchor];
          Needed.Offset > Latest->Offset)
        Latest = &Needed;
  return *Latest;
}

llvm::Error withMacros(llvm::ArrayRef<SplitKernel> Splits, Writer &Out,
                       llvm::function_ref<void()> Print) {
  std::map<std::string, std::string> Wanted;
  for (const SplitKernel &Each : Splits) {
    std::set<MacroUse> Uses = Each.kernel().Macros;
    for (CallId Id : Each.Parts->Expanded)
      Uses.insert(Each.kernel().Calls[Id].Macros.begin(),
                  Each.kernel().Calls[Id].Macros.end());
    for (const MacroUse &Use : Uses)
      if (Wanted.try_emplace(Use.Name, Use.Definition).first->second !=
          Use.Definition)
        return fail({Each.kernel().Where, Problem::Preprocessor,
                     "'" + Use.Name +
                         "' is one macro in the kernel and another, or none, "
                         "in the callee with the cut",
                     "rename one of the two"});
  }
  const Anchor &At = anchorOf(Splits);
  std::erase_if(Wanted, [&](const auto &Each) {
    auto Found = At.Macros.find(Each.first);
    return Found != At.Macros.end() && Found->second == Each.second;
  });
  for (const auto &[Name, Definition] : Wanted) {
    Out.directive("#pragma push_macro(\"" + Name + "\")");
    Out.directive("#undef " + Name);
    if (!Definition.empty())
      Out.directive("#define " + Definition);
  }
  Print();
  for (const auto &[Name, Definition] : Wanted)
    Out.directive("#pragma pop_macro(\"" + Name + "\")");
  return llvm::Error::success();
}

} // namespace ksplit::emit
