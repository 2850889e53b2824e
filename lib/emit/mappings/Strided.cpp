// A stage whose few blocks each stand for several of the user's in turn.
#include "emit/mappings/MappingPrinter.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

namespace {

class StridedPrinter : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    return {inRuntime("Batch ") + Site.local("batch")};
  }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    std::string WholeGrid = Site.local("batch") + ".wholeGrid";
    Out.open(inRuntime(formatv("forEachBlock({0}, {1}", WholeGrid,
                               lambdaHead(Site, "const uint3 blockIdx"))));
    printStandIns(Site, {{"const dim3 ", "gridDim", WholeGrid}}, "", Out);
  }

  void printExit(const StageSite &, Writer &Out) const override {
    Out.close("});");
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    return inRuntime(
        formatv("launchStrided({0}, {1})", Site.local("grid"), Operands));
  }
};

} // namespace

const MappingPrinter &printerOfStrided() {
  static const StridedPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
