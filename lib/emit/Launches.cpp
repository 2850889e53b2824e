#include "emit/Launches.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

/// Of a counted loop, with those of the sliced loops in it.
static std::string iterationsOf(const SplitKernel &Source, unsigned Index) {
  llvm::ArrayRef<program::Loop> Loops = Source.Parts->Loops;
  std::string Own = formatv(
      "{0}[{1}]", localName(Source.kernel(), "trips"),
      llvm::count_if(Loops.take_front(Index), [](const program::Loop &Each) {
        return Each.Trips.has_value();
      }));
  std::string Inner;
  for (auto [Position, Each] : llvm::enumerate(Loops))
    if (Each.Outer == Index)
      Inner += " + " + iterationsOf(Source, Position);
  return Inner.empty() ? Own : Own + " * (1.0" + Inner + ")";
}

/// The call that repeats a loop's stages, up to its last argument.
static std::string repetitionOf(const SplitKernel &Source, unsigned Index) {
  const program::Loop &Repeated = Source.Parts->Loops[Index];
  if (Repeated.Waits)
    return formatv("repeatUntilDone({0}, {1}",
                   localName(Source.kernel(), "launch"),
                   localName(Source.kernel(), "batch"));
  if (Repeated.Slice)
    return formatv("repeat(ksplit::slices({0}, {1})",
                   iterationsOf(Source, Index), Repeated.Slice);
  return "repeat(" + (Repeated.Trips ? iterationsOf(Source, Index)
                                     : std::to_string(Repeated.Rounds));
}

/// Leaves and enters loops until \p Open is \p Wanted.
static void moveTo(const SplitKernel &Source, llvm::ArrayRef<unsigned> Wanted,
                   std::vector<unsigned> &Open, Writer &Out) {
  for (; !llvm::equal(Open, Wanted.take_front(Open.size())); Open.pop_back())
    Out.close("});");
  for (unsigned Index : Wanted.drop_front(Open.size())) {
    Out.open(formatv("ksplit::{0}, [&] {{ // the loop on line {1}",
                     repetitionOf(Source, Index),
                     Source.Parts->Loops[Index].Source->Where.Line));
    Open.push_back(Index);
  }
}

void printLaunches(const SplitKernel &Source, const Names &Chosen,
                   Writer &Out) {
  const model::Kernel &Kernel = Source.kernel();
  const program::Program &Parts = *Source.Parts;
  std::string Batch = localName(Kernel, "batch");
  std::string Frames = localName(Kernel, "frames");
  Out.open(formatv("[&](const ksplit::Batch &{0}, {1} *{2}) {{", Batch,
                   scratchType(Source, Chosen),
                   Chosen.Frame.empty() && !Parts.IsQueued && !Parts.reshapes()
                       ? ""
                       : Frames));
  if (Parts.IsQueued || Parts.reshapes())
    Out.line(formatv("{0} {1}({2}, {3}, {4});", threadsType(Source, Chosen),
                     localName(Kernel, Parts.IsQueued ? "queues" : "threads"),
                     localName(Kernel, "launch"), Batch, Frames));
  // The wrapper's checks have made sure that one stage fits.
  bool Chooses =
      Parts.isDispatch() && !Parts.IsDecidedOnDevice && Parts.Stages.size() > 1;
  std::vector<unsigned> Open;
  for (auto [Index, Each, Name] :
       llvm::enumerate(Parts.Stages, Chosen.Stages)) {
    moveTo(Source, Each.Within, Open, Out);
    if (Chooses)
      Out.open(Index + 1 == Parts.Stages.size()
                   ? "else"
                   : (Index == 0 ? "if (" : "else if (") + Each.RunsIf.IfTrue +
                         ")");
    Entry Way(Source, Each, Chosen);
    std::vector<std::string> Arguments;
    for (const Entry::Parameter &Passed : Way.parameters())
      Arguments.push_back(Passed.Argument);
    std::string Stage = Name + templateArguments(Kernel);
    Out.list("ksplit::enqueue(" + Stage + ", " + Way.configuration(Stage) + ")",
             Arguments,
             Source.Label.empty()
                 ? ";"
                 : formatv(", ksplit::lap({0});", Index).str());
    Out.indent(Chooses ? -1 : 0);
  }
  moveTo(Source, {}, Open, Out);
  Out.close();
}

} // namespace ksplit::emit
