#include "emit/Checks.h"
#include "present/Findings.h"
#include "present/Report.h"

namespace ksplit::present {
using namespace search;
namespace json = llvm::json;

namespace {

/// A path may hold any bytes, and JSON may not.
std::string text(llvm::StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

json::Value locationJson(const Location &Where) {
  return json::Object{{"file", text(Where.File)},
                      {"line", Where.Line},
                      {"column", Where.Column}};
}

json::Value diagnosticJson(const Diagnostic &Message) {
  return json::Object{{"name", nameOf(Message.Kind)},
                      {"location", locationJson(Message.Where)},
                      {"message", text(Message.Message)},
                      {"remedy", text(Message.Remedy)}};
}

json::Object figuresJson(const toolchain::Figures &Compiled,
                         const CostModel &Model) {
  toolchain::Occupancy Resident = Model.occupancy(Compiled);
  return json::Object{
      {"registers", Compiled.Registers},
      {"spillStoreBytes", Compiled.SpillStoreBytes},
      {"spillLoadBytes", Compiled.SpillLoadBytes},
      {"stackBytes", Compiled.StackBytes},
      {"sharedBytes", Compiled.SharedBytes},
      {"occupancy", json::Object{{"fraction", Resident.Fraction},
                                 {"warps", Resident.Warps},
                                 {"limitedBy", nameOf(Resident.LimitedBy)}}}};
}

json::Value weightJson(const HeavyPoint &Point) {
  json::Array Largest;
  for (const auto &[Name, Registers] : Point.Largest)
    Largest.push_back(
        json::Object{{"name", text(Name)}, {"registers", Registers}});
  return json::Object{
      {"location", locationJson(Point.Where)},
      {"function", text(Point.Function)},
      {"loop", Point.Loop ? locationJson(*Point.Loop) : nullptr},
      {"arm", Point.Arm ? locationJson(*Point.Arm) : nullptr},
      {"liveRegisters", Point.Registers},
      {"largest", std::move(Largest)}};
}

json::Value planJson(const Decision &Made) {
  const program::Program &Parts = Made.Best->Parts;
  json::Array Stages;
  for (auto [Each, Compiled] : llvm::zip(Parts.Stages, Made.Best->Compiled)) {
    json::Object Stage =
        figuresJson(Compiled, Made.model().forStage(Each.BlockThreads));
    Stage["from"] = locationJson(Each.From);
    Stage["outputLines"] = Each.OutputLines;
    Stage["loop"] =
        Each.Within.empty()
            ? nullptr
            : locationJson(Parts.Loops[Each.Within.back()].Source->Where);
    Stage["finishes"] =
        Each.Finishes ? locationJson(Each.Finishes->Where) : nullptr;
    Stage["blockThreads"] =
        Each.BlockThreads ? json::Value(Each.BlockThreads) : nullptr;
    Stage["runsIf"] =
        Parts.isDispatch() ? json::Value(text(Each.RunsIf.IfTrue)) : nullptr;
    Stage["registerCap"] =
        Each.RegisterCap ? json::Value(Each.RegisterCap) : nullptr;
    Stages.push_back(std::move(Stage));
  }
  json::Array Fields;
  for (const program::Field &Each : llvm::reverse(Parts.Fields))
    if (Each.isInFrame())
      Fields.push_back(
          json::Object{{"name", text(Each.Name)},
                       {"bytes", Made.kernel().Places[Each.Place].Size}});
  auto NamesOf = [&](const auto &Ids) {
    json::Array Names;
    for (model::VariableId Id : Ids)
      Names.push_back(text(Made.kernel().Variables[Id].Name));
    return Names;
  };
  json::Array Rolled;
  for (const Location &Each : Parts.Rolled)
    Rolled.push_back(locationJson(Each));
  return json::Object{
      {"purposes", Made.Purposes},
      {"keptShared", NamesOf(Parts.KeptShared)},
      {"movedArrays", NamesOf(llvm::make_first_range(Parts.Moved))},
      {"rolledLoops", std::move(Rolled)},
      {"schedule", Parts.isDispatch() ? "dispatch"
                   : Parts.IsQueued   ? "queue"
                                      : "chain"},
      {"predictedSpeedup", Made.predictedGain()},
      {"dependsOnData", dependsOnData(Made)},
      {"adaptive", Made.IsAdaptive},
      {"stages", std::move(Stages)},
      {"frame", json::Object{{"bytes", Parts.FrameBytes},
                             {"fields", std::move(Fields)}}},
      {"launchChecks", emit::conditionsOf(*Made.Known, Parts.Checks, "launch")},
      {"leastThreadsPerMultiprocessor", Made.LeastThreads == NeverWorthwhile
                                            ? nullptr
                                            : json::Value(Made.LeastThreads)}};
}

json::Value kernelJson(const Decision &Made) {
  json::Object Kernel = figuresJson(Made.Compiled, Made.model());
  json::Array Weight;
  for (const HeavyPoint &Each : Made.Weight)
    Weight.push_back(weightJson(Each));
  Kernel["name"] = text(Made.kernel().DisplayName);
  Kernel["mangledName"] = text(Made.kernel().MangledName);
  Kernel["location"] = locationJson(Made.kernel().Where);
  Kernel["architecture"] = "sm_" + Made.In->Nvcc.settings().Architecture;
  Kernel["blockThreads"] = Made.BlockThreads;
  Kernel["blockIsAssumed"] = Made.BlockIsAssumed;
  Kernel["weight"] = std::move(Weight);
  json::Array Findings;
  for (const Finding &Each : findingsOf(Made))
    Findings.push_back(
        json::Object{{"kind", Each.Kind}, {"message", text(Each.Text)}});
  Kernel["findings"] = std::move(Findings);
  Kernel["split"] = Made.Splits;
  Kernel["reason"] = Made.Splits ? nullptr : json::Value(text(Made.Reason));
  Kernel["refusal"] = Made.Refusal ? diagnosticJson(*Made.Refusal) : nullptr;
  Kernel["plan"] = Made.Best ? planJson(Made) : nullptr;
  return Kernel;
}

} // namespace

json::Value toJson(const Decisions &Made) {
  json::Array Kernels;
  for (const Decision &Each : Made.Kernels)
    Kernels.push_back(kernelJson(Each));
  return json::Object{{"version", 1}, {"kernels", std::move(Kernels)}};
}

} // namespace ksplit::present
