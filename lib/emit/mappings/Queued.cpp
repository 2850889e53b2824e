// A stage that drains a queue, and one that only puts threads into queues.
#include "emit/mappings/MappingPrinter.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

namespace {

unsigned queueAt(const program::Variant &Variant, unsigned Cut) {
  return std::distance(Variant.RegroupedCuts.begin(),
                       Variant.RegroupedCuts.find(Cut));
}

/// The number of its queues says all about them.
bool isBare(const program::Variant &Variant) {
  return Variant.FrameBytes == 0 && Variant.Loops.empty();
}

/// Its statements are a function that the queues call for each thread.
class QueueUser : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    if (isBare(Site.Variant) && Site.local("queues") == "queues")
      return {runtimeMacro(
          formatv("QUEUES({0})", Site.Variant.RegroupedCuts.size()))};
    return {Site.Names.MappingType + " " + Site.local("queues")};
  }

  const char *batchHolder() const override { return "queues"; }

  void printExit(const StageSite &, Writer &Out) const override {
    Out.close("});");
  }

  bool drawsNoWarning(const StageSite &Site) const override {
    return takesStandIns(Site);
  }

protected:
  /// \p Call is up to the function.
  static void openBody(const StageSite &Site, const llvm::Twine &Call,
                       Writer &Out) {
    std::string Queues = Site.local("queues");
    openThreadLambda(Site, Queues + "." + Call, Queues, Site.Names.MappingType,
                     Out);
  }
};

class QueuedPrinter : public QueueUser {
public:
  void printEntry(const StageSite &Site, Writer &Out) const override {
    openBody(Site,
             formatv("{0}({1}, ", holdsCut(Site.Stage.Body) ? "relay" : "drain",
                     queueAt(Site.Variant, Site.Stage.Number)),
             Out);
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    return formatv("{0}.drain({1}, {2}, {3})", Site.local("grid"),
                   queueAt(Site.Variant, Site.Stage.Number),
                   Site.Stage.Settings.Block, Operands);
  }

  std::string describe(const StageSite &Site,
                       const std::string &Place) const override {
    return (Site.Stage.IsAfter ? "Queued after " : "Queued at ") + Place;
  }

  std::string handOver(const StageSite &Site, unsigned Cut) const override {
    return formatv("{0}.waitIn({1})", Site.local("thread"),
                   queueAt(Site.Variant, Cut));
  }

  llvm::StringRef typeName() const override { return "Queues"; }

  bool needsTypeName(const program::Variant &Variant) const override {
    return !isBare(Variant);
  }

  std::string type(const program::Variant &Variant,
                   const VariantNames &Names) const override {
    return inRuntime(formatv(
        "Queues<{0}, {1}{2}>", Names.frameType(), Variant.RegroupedCuts.size(),
        Variant.Loops.empty() ? "" : ", /*InRounds=*/true"));
  }
};

class FeedingPrinter : public QueueUser {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    std::vector<std::string> All = QueueUser::parameters(Site);
    if (!Site.Stage.Settings.Block)
      All.insert(All.begin(), inRuntime("Batch ") + Site.local("batch"));
    return All;
  }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    std::string Batch = Site.local("batch");
    if (Site.Stage.Settings.Block)
      return openBody(Site, "feed(", Out);
    if (!needsAllBlocks(Site))
      return openBody(Site, "feed(" + Batch + ".originalBlock(), ", Out);
    Out.exitIf("!" + Batch + ".holds(blockIdx)");
    openBody(Site, "feed(blockIdx, ", Out);
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    std::string Grid = Site.local("grid");
    if (unsigned Block = Site.Stage.Settings.Block)
      return formatv("{0}.feed({1}, {2})", Grid, Block, Operands);
    return printerOfGrid().launch(
        Site, formatv("{0}, {1}.batch, {1}.queues", Operands, Grid));
  }

  std::string describe(const StageSite &Site,
                       const std::string &Place) const override {
    return (Site.Stage.IsAfter ? "After " : "From ") + Place +
           " up to the queues";
  }
};

} // namespace

const MappingPrinter &printerOfQueued() {
  static const QueuedPrinter Printer;
  return Printer;
}

const MappingPrinter &printerOfFeeding() {
  static const FeedingPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
