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

std::vector<FrameMember> frameMembersOf(const program::Variant &Variant) {
  std::vector<FrameMember> Members;
  for (plan::MappingKind Kind : llvm::make_second_range(Variant.RegroupedCuts))
    if (std::optional<FrameMember> Own = printerOf(Kind).frameMember())
      Members.push_back(*Own);
  return Members;
}

static bool isParameter(const Kernel &Kernel, llvm::StringRef Name) {
  return llvm::any_of(Kernel.Parameters,
                      [&](const Parameter &Declared) {
                        return Kernel.Variables[Declared.Id].Name == Name;
                      }) ||
         llvm::any_of(Kernel.TemplateParameters,
                      [&](const TemplateParameter &Declared) {
                        return Declared.Name == Name;
                      });
}

bool hidesBuiltin(const Kernel &Kernel) {
  return llvm::any_of(BuiltinNames, [&](llvm::StringRef Name) {
    return isParameter(Kernel, Name);
  });
}

void printStandIns(const StageSite &Site, llvm::ArrayRef<StandIn> StandIns,
                   const std::string &Macro, Writer &Out) {
  const Kernel &Kernel = Site.kernel();
  auto IsHidden = [&](const StandIn &Local) {
    return isParameter(Kernel, Local.Name);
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
    return printStandIns(
        Site, StandIns,
        runtimeMacro(formatv("THREAD({0}, {1})", Thread, Threads)), Out);
  StandIns.push_back({"auto &", Site.local("frame"), Thread + ".warpFrame"});
  StandIns.push_back(
      {"const unsigned ", Site.local("lane"), Thread + ".warpLane"});
  printStandIns(Site, StandIns,
                runtimeMacro(formatv("THREAD_WITH({0}, {1}, {2}, {3})",
                                     Site.local("frame"), Site.local("lane"),
                                     Thread, Threads)),
                Out);
}

void printOwnThread(const StageSite &Site, Writer &Out) {
  std::string Threads = Site.local("threads");
  Out.exitIf(Threads + ".isSpare()");
  Out.line(
      formatv("const auto {0} = {1}.own();", Site.local("thread"), Threads));
  printThreadStandIns(Site, Threads, Out);
}

/// Each after a comma. One thread's change to a parameter must not reach the
/// next.
static std::string copiedParameters(const StageSite &Site) {
  std::string Copied;
  for (const model::Parameter *Declared : parametersOf(Site)) {
    const Variable &Named = Site.kernel().Variables[Declared->Id];
    if (llvm::any_of(
            llvm::seq(Named.FirstPlace, Named.EndPlace),
            [&](PlaceId Id) { return Site.Stage.Does.Writes.test(Id); }))
      Copied += ", " + Named.Name;
  }
  return Copied;
}

std::string lambdaHead(const StageSite &Site, const std::string &Parameter) {
  std::string Copied = copiedParameters(Site);
  return formatv("[&{0}]({1}){2} {3} {{", Copied, Parameter,
                 Copied.empty() ? "" : " mutable", runtimeMacro("INLINED"));
}

bool takesStandIns(const StageSite &Site) {
  return !hidesBuiltin(Site.kernel()) && copiedParameters(Site).empty();
}

void openThreadLambda(const StageSite &Site, const llvm::Twine &Call,
                      const std::string &Threads, const std::string &Type,
                      Writer &Out) {
  std::string Thread = Site.local("thread");
  if (!takesStandIns(Site)) {
    Out.open(Call + lambdaHead(Site, Type + "::Thread &" + Thread));
    return printThreadStandIns(Site, Threads, Out);
  }
  std::string Macro = Site.Names.Frame.empty()
                          ? "EACH("
                          : "EACH_WITH(" + Site.local("frame") + ", " +
                                Site.local("lane") + ", ";
  Out.open(Call + "[&] " + runtimeMacro(Macro) + Thread + ", " + Threads +
           ") {");
}

bool needsAllBlocks(const StageSite &Site) {
  return (Site.Stage.Does.HiddenDoes & ReadsBlockIndex) != 0;
}

} // namespace ksplit::emit
