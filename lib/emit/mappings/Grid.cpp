// A stage in the user's own blocks, or in a batch of them.
#include "emit/SharedMemory.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

namespace {

class GridPrinter : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    if (!Site.Names.Frame.empty() && Site.local("batch") == "batch" &&
        Site.local("frames") == "frames")
      return {runtimeMacro("FRAMES(" + Site.Names.Frame + ")")};
    std::vector<std::string> All;
    if (Site.Variant.runsInBatches())
      All.push_back(inRuntime("Batch ") + Site.local("batch"));
    if (!Site.Names.Frame.empty())
      All.push_back(Site.Names.Frame + " *__restrict__ " +
                    Site.local("frames"));
    return All;
  }

  const char *batchHolder() const override { return "batch"; }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    if (!Site.Variant.runsInBatches())
      return;
    std::string Batch = Site.local("batch");
    std::vector<StandIn> StandIns;
    std::string Macro = runtimeMacro(formatv("BLOCK({0})", Batch));
    if (needsAllBlocks(Site))
      Out.exitIf("!" + Batch + ".holds(blockIdx)");
    else
      StandIns = {{"const uint3 ", "blockIdx", Batch + ".originalBlock()"},
                  {"const dim3 ", "gridDim", Batch + ".wholeGrid"}};
    if (!Site.Names.Frame.empty()) {
      std::string Frames = Site.local("frames");
      StandIns.push_back(
          {"auto &", Site.local("frame"),
           formatv("{0}.frameIn({1}, blockIdx)", Batch, Frames)});
      StandIns.push_back(
          {"const unsigned ", Site.local("lane"), Batch + ".lane()"});
      Macro = runtimeMacro(formatv("BLOCK_WITH({0}, {1}, {2}, {3})",
                                   Site.local("frame"), Site.local("lane"),
                                   Batch, Frames));
    }
    printStandIns(Site, StandIns, needsAllBlocks(Site) ? "" : Macro, Out);
    if (usesArrays(Site))
      Out.line(formatv("const {0} {1}({2}.arraysOf(blockIdx));",
                       inRuntime("Arrays"), Site.local("arrays"), Batch));
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    return formatv("{0}{1}{2}.launch({3})", Site.local("grid"),
                   takesAllBlocks(Site) ? ".withAllBlocks()" : "",
                   takesDynamicShared(Site) ? "" : ".withoutShared()",
                   Operands);
  }

  bool launchesAsWritten(const StageSite &Site) const override {
    return !Site.Variant.runsInBatches() && takesDynamicShared(Site);
  }

  bool drawsNoWarning(const StageSite &Site) const override {
    return !Site.Variant.runsInBatches() ||
           (!needsAllBlocks(Site) && !hidesBuiltin(Site.kernel()));
  }

private:
  static bool takesAllBlocks(const StageSite &Site) {
    return Site.Variant.runsInBatches() && needsAllBlocks(Site);
  }

  static bool takesDynamicShared(const StageSite &Site) {
    return needsDynamicShared(Site) && !Site.Stage.Settings.SpillThreads;
  }

  static bool usesArrays(const StageSite &Site) {
    bool Declares = false;
    analysis::forEachNode(Site.Stage.Body, [&](const analysis::Node &Part) {
      Declares |= llvm::any_of(Part.Declares, [&](model::VariableId Id) {
        return Site.Variant.Moved.contains(Id);
      });
    });
    return Declares;
  }
};

} // namespace

const MappingPrinter &printerOfGrid() {
  static const GridPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
