// A stage whose threads run in the order of their keys.
#include "emit/mappings/MappingPrinter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

namespace {

class SortedPrinter : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    return {formatv("const {0}<{1}> {2}", inRuntime("Sorted"), Site.Names.Frame,
                    Site.local("threads"))};
  }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    printOwnThread(Site, Out);
  }

  bool drawsNoWarning(const StageSite &Site) const override {
    return !hidesBuiltin(Site.kernel());
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    const plan::Order &Order = Site.Stage.Order;
    return inRuntime(
        formatv("launchSorted({0}, {1}({2}), {3}, {4})", Site.local("grid"),
                inRuntime(Order.IsLocal ? "amongNeighbours" : "inBins"),
                Order.Bins, Site.Stage.Settings.Block, Operands));
  }

  std::string describe(const StageSite &Site,
                       const std::string &Place) const override {
    return "From " + Place + ", in the order of " +
           llvm::join(Site.Stage.Order.Keys, " and ");
  }

  std::string handOver(const StageSite &Site, unsigned Cut) const override {
    auto Sorted =
        std::ranges::find(Site.Variant.Stages, Cut, &program::Stage::Number);
    return formatv("{0}.key.save({1}, {2})", Site.local("frame"),
                   Site.local("lane"), llvm::join(Sorted->Order.Keys, ", "));
  }

  std::optional<FrameMember> frameMember() const override {
    return FrameMember{inRuntime("SortKey"), "key", "clear"};
  }

  std::string helpers() const override { return runtimeMacro("SORT_KERNELS"); }
};

} // namespace

const MappingPrinter &printerOfSorted() {
  static const SortedPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
