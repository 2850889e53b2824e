// A stage in blocks of its own size.
#include "emit/mappings/MappingPrinter.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

namespace {

class BlocksPrinter : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    return {formatv("const {0}<{1}> {2}", inRuntime("Threads"),
                    Site.Names.frameType(), Site.local("threads"))};
  }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    printOwnThread(Site, Out);
  }

  bool drawsNoWarning(const StageSite &Site) const override {
    return !hidesBuiltin(Site.kernel());
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    return inRuntime(formatv("launchInBlocks({0}, {1}, {2})",
                             Site.local("grid"), Site.Stage.Settings.Block,
                             Operands));
  }
};

} // namespace

const MappingPrinter &printerOfBlocks() {
  static const BlocksPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
