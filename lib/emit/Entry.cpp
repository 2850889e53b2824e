#include "emit/Entry.h"
#include "emit/SharedMemory.h"
#include "program/cuts/Safety.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;
using llvm::formatv;

static std::string frameType(const Names &Chosen) {
  return Chosen.Frame.empty() ? "ksplit::NoFrame" : Chosen.Frame;
}

static std::string queueArguments(const SplitKernel &Source,
                                  const Names &Chosen) {
  return formatv("<{0}, {1}{2}>", frameType(Chosen),
                 Source.Parts->RecordedCuts.size(),
                 Source.Parts->Loops.empty() ? "" : ", /*InRounds=*/true");
}

Entry::Entry(const SplitKernel &Source, const program::Stage &Entered,
             const Names &Chosen)
    : Source(Source), Kernel(Source.kernel()), Parts(*Source.Parts),
      Entered(Entered), Chosen(Chosen), Launch(localName(Kernel, "launch")),
      Batch(localName(Kernel, "batch")), Frames(localName(Kernel, "frames")),
      Frame(localName(Kernel, "frame")), Lane(localName(Kernel, "lane")),
      Threads(localName(Kernel, Parts.IsQueued ? "queues" : "threads")),
      Thread(localName(Kernel, "thread")) {}

/// A callee reads blockIdx, where no local can stand in for it. The stage is
/// launched on the whole grid, and the blocks outside the batch leave.
bool Entry::needsWholeGrid() const {
  return (Entered.Does.HiddenDoes & ReadsBlockIndex) != 0;
}

bool Entry::stridesOverBlocks() const {
  return Parts.IsDecidedOnDevice && !program::needsItsBlock(Entered);
}

bool Entry::takesBatch() const {
  return stridesOverBlocks() ||
         (!Entered.BlockThreads &&
          (Parts.IsQueued || !Chosen.Frame.empty() || Parts.hasBatches()));
}

std::vector<Entry::Parameter> Entry::parameters() const {
  std::set<VariableId> Mentioned;
  forEachNode(Entered.Body, [&](const Node &Each) {
    Mentioned.insert(Each.Mentions.begin(), Each.Mentions.end());
  });
  std::vector<Parameter> All;
  for (const model::Parameter &Each : Kernel.Parameters)
    if (Mentioned.contains(Each.Id) || Parts.IsDecidedOnDevice)
      All.push_back({Each.Text, Kernel.Variables[Each.Id].Name});
  if (takesBatch())
    All.push_back({"ksplit::Batch " + Batch, Batch});
  if (Parts.IsQueued || Entered.BlockThreads)
    All.push_back(
        {"const " + threadsType(Source, Chosen) + " " + Threads,
         !Parts.IsQueued || Entered.Number == 0 || Parts.Loops.empty()
             ? Threads
             : formatv("{0}.take({1})", Threads, Parts.queueOf(Entered.Number))
                   .str()});
  else if (!Chosen.Frame.empty())
    All.push_back({Chosen.Frame + " *__restrict__ " + Frames, Frames});
  return All;
}

std::string Entry::configuration(const std::string &Name) const {
  std::string Grid = Batch + (needsWholeGrid() ? ".wholeGrid" : ".grid");
  std::string Block = Launch + ".block";
  bool TakesShared =
      needsDynamicShared(Source, Entered) && !Entered.SpillThreads;
  if (stridesOverBlocks()) {
    Grid = formatv("ksplit::fewBlocks({0}, {1})", Name, Launch);
    TakesShared = true;
  } else if (Entered.BlockThreads) {
    Block = std::to_string(Entered.BlockThreads);
    Grid =
        formatv("{0}.{1}{2})", Threads,
                !Parts.IsQueued || Entered.Number == 0 ? "blocksOf("
                                                       : "grid(" + Name + ", ",
                Block);
    TakesShared = false;
  }
  return formatv("{{{0}, {1}, {2}, {3}.stream}", Grid, Block,
                 TakesShared ? Launch + ".sharedBytes" : "0", Launch);
}

/// A function that runs for several threads must not pass one's changes to a
/// parameter on to the next.
std::string Entry::lambdaHead(const std::string &Declaration) const {
  std::string Copied;
  for (const model::Parameter &Each : Kernel.Parameters) {
    const Variable &Named = Kernel.Variables[Each.Id];
    if (llvm::any_of(llvm::seq(Named.FirstPlace, Named.EndPlace),
                     [&](PlaceId Id) { return Entered.Does.Writes.test(Id); }))
      Copied += ", " + Named.Name;
  }
  return formatv("[&{0}]({1}){2} KSPLIT_INLINED {{", Copied, Declaration,
                 Copied.empty() ? "" : " mutable");
}

/// Declares \p Name over CUDA's, unless it is unused or a parameter's.
void Entry::standIn(llvm::StringRef Type, llvm::StringRef Name,
                    const std::string &Value, Writer &Out) const {
  bool IsParameter =
      llvm::any_of(Kernel.Parameters,
                   [&](const model::Parameter &Each) {
                     return Kernel.Variables[Each.Id].Name == Name;
                   }) ||
      llvm::any_of(
          Kernel.TemplateParameters,
          [&](const TemplateParameter &Each) { return Each.Name == Name; });
  if (!IsParameter &&
      (Name != "gridDim" || Kernel.LocalIdentifiers.contains("gridDim")))
    Out.line("const " + Type + " " + Name + " = " + Value + ";");
}

void Entry::printChoice(Writer &Out) const {
  for (const program::Stage *Lighter = Parts.Stages.data(); Lighter != &Entered;
       ++Lighter)
    Out.exitIf(Lighter->RunsIf.IfTrue);
  if (!Entered.LeftOutLines.empty())
    Out.exitIf(Entered.RunsIf.IfFalse);
}

void Entry::printRecord(Writer &Out) const {
  std::string Record = Frame + "." + Chosen.Record;
  if (Entered.AsksFrame)
    Out.exitIf(Record + ".load(" + Lane +
               ") != " + llvm::Twine(Entered.Number));
  // A stage that runs again must not find the same thread waiting.
  if (Entered.Number == 0 || !Entered.Within.empty())
    Out.line(Record + ".save(" + Lane + ", uint8_t(0));");
}

bool Entry::usesArrays() const {
  bool Declares = false;
  forEachNode(Entered.Body, [&](const Node &Each) {
    Declares |= llvm::any_of(
        Each.Declares, [&](VariableId Id) { return Parts.Moved.contains(Id); });
  });
  return Declares;
}

void Entry::printBlockPrologue(Writer &Out) const {
  if (needsWholeGrid()) {
    Out.exitIf("!" + Batch + ".holds(blockIdx)");
  } else {
    Out.line("const uint3 blockIdx = " + Batch + ".originalBlock();");
    standIn("dim3", "gridDim", Batch + ".wholeGrid", Out);
  }
  if (usesArrays())
    Out.line(formatv("const ksplit::Arrays {0}({1}.arraysOf(blockIdx));",
                     localName(Kernel, "arrays"), Batch));
  if (Chosen.Frame.empty())
    return;
  Out.line(Chosen.Frame + " &" + Frame + " = " + Batch + ".frameIn(" + Frames +
           ", blockIdx);");
  Out.line("const unsigned " + Lane + " = " + Batch + ".lane();");
}

/// Opens the function that runs for each of the stage's threads.
void Entry::openQueueBody(Writer &Out) const {
  std::string Body = lambdaHead(
      formatv("ksplit::Thread<{0}> &{1}", frameType(Chosen), Thread));
  if (Entered.Number != 0) {
    Out.open(formatv("{0}.drain</*Suspends=*/{1}>({2}, {3}", Threads,
                     holdsCut(Entered.Body), Parts.queueOf(Entered.Number),
                     Body));
  } else if (Entered.BlockThreads) {
    Out.open(Threads + ".start(" + Body);
  } else if (needsWholeGrid()) {
    Out.exitIf("!" + Batch + ".holds(blockIdx)");
    Out.open(Threads + ".start(blockIdx, " + Body);
  } else {
    Out.open(Threads + ".start(" + Batch + ".originalBlock(), " + Body);
  }
}

void Entry::printThreadPrologue(Writer &Out) const {
  if (Parts.IsQueued) {
    openQueueBody(Out);
  } else {
    Out.exitIf(Threads + ".isSpare()");
    Out.line(formatv("const ksplit::Thread<{0}> {1} = {2}.own();",
                     frameType(Chosen), Thread, Threads));
  }
  if (Entered.BlockThreads) {
    standIn("uint3", "threadIdx", Thread + ".index", Out);
    standIn("dim3", "blockDim", Threads + ".wholeBlock", Out);
  }
  Out.line("const uint3 blockIdx = " + Thread + ".block;");
  standIn("dim3", "gridDim", Threads + ".wholeGrid", Out);
  if (!Chosen.Frame.empty()) {
    Out.line(Chosen.Frame + " &" + Frame + " = " + Thread + ".frame;");
    Out.line("const unsigned " + Lane + " = " + Thread + ".lane;");
  }
}

void Entry::print(Writer &Out, llvm::function_ref<void()> PrintBody) const {
  if (Parts.IsDecidedOnDevice)
    printChoice(Out);
  if (stridesOverBlocks()) {
    Out.open("ksplit::forEachBlock(" + Batch + ".wholeGrid, " +
             lambdaHead("const uint3 blockIdx"));
    standIn("dim3", "gridDim", Batch + ".wholeGrid", Out);
  } else if (Parts.IsQueued || Entered.BlockThreads) {
    printThreadPrologue(Out);
  } else if (takesBatch()) {
    printBlockPrologue(Out);
  }
  bool Saves = !Entered.SavesShared.empty();
  if (Entered.AsksFrame && (Saves || !Entered.RestoresShared.empty()))
    Out.exitIf(formatv("!__syncthreads_or({0}.{1}.load({2}) == {3})", Frame,
                       Chosen.Record, Lane, Entered.Number));
  printSharedPrologue(Source, Entered, Chosen, Out);
  if (savesWithSuspended(Entered))
    Out.line("bool " + localName(Kernel, "suspends") + " = false;");
  if (Saves)
    Out.open("[&]() KSPLIT_INLINED {");
  if (Parts.recordsInFrame())
    printRecord(Out);
  Out.blankLine();
  // The user's own blockDim may not share a scope with its stand-in.
  bool NeedsScope = llvm::any_of(Kernel.Variables, [](const Variable &Each) {
    return Each.Kind != Storage::Parameter &&
           llvm::is_contained(BuiltinNames, Each.Name);
  });
  if (NeedsScope)
    Out.open("{");
  PrintBody();
  if (NeedsScope)
    Out.close();
  if (Saves) {
    Out.close("}();");
    printSharedEpilogue(Source, Entered, Chosen, Out);
  }
  if (stridesOverBlocks() || Parts.IsQueued)
    Out.close("});");
}

std::string scratchType(const SplitKernel &Source, const Names &Chosen) {
  return Source.Parts->isDispatch() ? "ksplit::Dispatch"
         : Source.Parts->IsQueued
             ? "ksplit::Queued" + queueArguments(Source, Chosen)
             : frameType(Chosen);
}

std::string threadsType(const SplitKernel &Source, const Names &Chosen) {
  return Source.Parts->IsQueued
             ? "ksplit::Queues" + queueArguments(Source, Chosen)
             : "ksplit::Threads<" + frameType(Chosen) + ">";
}

} // namespace ksplit::emit
