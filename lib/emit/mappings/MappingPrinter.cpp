#include "emit/mappings/MappingPrinter.h"
#include "emit/Stages.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace model;
using llvm::formatv;

const MappingPrinter &printerOf(plan::MappingKind Kind) {
  constexpr std::array Printers = {
#define MAPPING(Kind, Name) printerOf##Kind,
#include "plan/Mappings.def"
  };
  return Printers[static_cast<size_t>(Kind)]();
}

const MappingPrinter *declarerOf(const program::Variant &Variant) {
  const MappingPrinter *Declarer = nullptr;
  for (const program::Stage &Stage : Variant.Stages)
    if (const MappingPrinter &Printer = printerOf(Stage.Mapping);
        !Printer.typeName().empty()) {
      assert((!Declarer || Declarer == &Printer) &&
             "one type launches them all");
      Declarer = &Printer;
    }
  return Declarer;
}

void printStandIns(const StageSite &Site, llvm::ArrayRef<StandIn> StandIns,
                   const std::string &Macro, Writer &Out) {
  const Kernel &Kernel = Site.kernel();
  std::set<std::string> Parameters;
  for (const Parameter &Declared : Kernel.Parameters)
    Parameters.insert(Kernel.Variables[Declared.Id].Name);
  for (const TemplateParameter &Declared : Kernel.TemplateParameters)
    Parameters.insert(Declared.Name);
  auto IsHidden = [&](const StandIn &Local) {
    return Parameters.contains(Local.Name);
  };
  if (!Macro.empty() && llvm::none_of(StandIns, IsHidden))
    return Out.line(Macro + ";");
  for (const StandIn &Local : StandIns)
    if (!IsHidden(Local) && (Local.Name != "gridDim" ||
                             Kernel.LocalIdentifiers.contains("gridDim")))
      Out.line(Local.Type + Local.Name + " = " + Local.Value + ";");
}

void printThreadStandIns(const StageSite &Site, const std::string &Threads,
                         Writer &Out) {
  std::string Thread = Site.local("thread");
  std::vector<StandIn> StandIns = {
      {"const uint3 ", "threadIdx", Thread + ".index"},
      {"const dim3 ", "blockDim", Threads + ".wholeBlock"},
      {"const uint3 ", "blockIdx", Thread + ".block"},
      {"const dim3 ", "gridDim", Threads + ".wholeGrid"}};
  if (Site.Names.Frame.empty())
    return printStandIns(Site, StandIns,
                         formatv("KSPLIT2_THREAD({0}, {1})", Thread, Threads),
                         Out);
  StandIns.push_back({"auto &", Site.local("frame"), Thread + ".warpFrame"});
  StandIns.push_back(
      {"const unsigned ", Site.local("lane"), Thread + ".warpLane"});
  printStandIns(Site, StandIns,
                formatv("KSPLIT2_THREAD_WITH({0}, {1}, {2}, {3})",
                        Site.local("frame"), Site.local("lane"), Thread,
                        Threads),
                Out);
}

std::string lambdaHead(const StageSite &Site, const std::string &Parameter) {
  // One thread's change to a parameter must not reach the next.
  std::string Copied;
  for (const model::Parameter *Declared : parametersOf(Site)) {
    const Variable &Named = Site.kernel().Variables[Declared->Id];
    if (llvm::any_of(
            llvm::seq(Named.FirstPlace, Named.EndPlace),
            [&](PlaceId Id) { return Site.Stage.Does.Writes.test(Id); }))
      Copied += ", " + Named.Name;
  }
  return formatv("[&{0}]({1}){2} KSPLIT2_INLINED {{", Copied, Parameter,
                 Copied.empty() ? "" : " mutable");
}

bool needsAllBlocks(const StageSite &Site) {
  return (Site.Stage.Does.HiddenDoes & ReadsBlockIndex) != 0;
}

} // namespace ksplit::emit
