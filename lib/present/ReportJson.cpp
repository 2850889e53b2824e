#include "analysis/host/HostText.h"
#include "model/Excerpt.h"
#include "present/Findings.h"
#include "present/Report.h"
#include "search/mappings/MappingModel.h"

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

json::Value orNull(unsigned Number) {
  return Number ? json::Value(Number) : nullptr;
}

json::Value stageJson(const Decision &Verdict, const program::Stage &Stage,
                      const StageEstimate &Estimate) {
  const program::Variant &Variant =
      Verdict.Best->Program->Variants[Estimate.Variant];
  json::Object Keys = figuresJson(
      Estimate.Compiled, Verdict.model().forStage(Stage.Settings.Block));
  Keys["variant"] = Estimate.Variant;
  Keys["mapping"] = plan::nameOf(Stage.Mapping);
  Keys["from"] = locationJson(Stage.From);
  Keys["outputLines"] = Stage.OutputLines;
  Keys["loop"] =
      Stage.Within.empty()
          ? nullptr
          : locationJson(Variant.Loops[Stage.Within.back()].Source->Where);
  Keys["finishes"] =
      Stage.Finishes ? locationJson(Stage.Finishes->Where) : nullptr;
  Keys["blockThreads"] = orNull(Stage.Settings.Block);
  Keys["runsIf"] =
      Verdict.Best->Plan.assumesArguments()
          ? json::Value(text(
                analysis::HostText{Verdict.kernel()}.ofTest(Variant.Holds)))
          : nullptr;
  Keys["lanes"] = orNull(Stage.Team.Lanes);
  Keys["sharedLoopLines"] = json::Array(Stage.Team.lines());
  Keys["registerCap"] = orNull(Stage.Settings.Registers);
  return Keys;
}

json::Value frameJson(const model::Kernel &Kernel,
                      const program::Variant &Variant) {
  json::Array Fields;
  for (const program::Field &Carried : llvm::reverse(Variant.Fields))
    if (Carried.isInFrame())
      Fields.push_back(
          json::Object{{"name", text(Carried.Name)},
                       {"bytes", Kernel.Places[Carried.Place].Size}});
  return json::Object{{"bytes", Variant.FrameBytes},
                      {"fields", std::move(Fields)}};
}

llvm::StringRef scheduleOf(const plan::Plan &Plan) {
  if (Plan.assumesArguments())
    return "dispatch";
  auto Large = llvm::find_if_not(Plan.Variants,
                                 std::mem_fn(&plan::Variant::isForSmallGrids));
  if (Large == Plan.Variants.end())
    return Plan.hasTeam() ? "team" : "chain";
  plan::MappingKind Regrouping = regroupingOf(*Large);
  return Regrouping == plan::NoRegrouping ? "chain" : plan::nameOf(Regrouping);
}

json::Value planJson(const Decision &Verdict) {
  const Candidate &Best = *Verdict.Best;
  const program::Program &Program = *Best.Program;
  const model::Kernel &Kernel = Verdict.kernel();
  json::Array Stages;
  for (auto [Stage, Estimate] : llvm::zip(Program.stages(), Best.Stages))
    Stages.push_back(stageJson(Verdict, *Stage, Estimate));
  json::Array Variants;
  json::Array Kept;
  json::Array Moved;
  json::Array Checks;
  for (auto [Planned, Variant] :
       llvm::zip(Best.Plan.Variants, Program.Variants)) {
    Variants.push_back(json::Object{
        {"leftOutLines", Variant.leftOutLines()},
        {"frame", frameJson(Kernel, Variant)},
        {"leastThreadsPerMultiprocessor", orNull(Planned.Assumes.LeastThreads)},
        {"mostThreadsPerMultiprocessor", orNull(Planned.Assumes.MostThreads)}});
    for (model::VariableId Id : llvm::concat<const model::VariableId>(
             Variant.KeptShared, Variant.SharedTables))
      Kept.push_back(text(Kernel.Variables[Id].Name));
    for (model::VariableId Id : llvm::make_first_range(Variant.Moved))
      Moved.push_back(text(Kernel.Variables[Id].Name));
    for (const analysis::Precondition &Needed :
         preconditionsOf(*Verdict.Kernel->Analysis, Variant.Checks))
      Checks.push_back(text(analysis::HostText{Kernel}.of(Needed)));
  }
  json::Array Rolled;
  for (const Location &Loop : Program.rolledLoops())
    Rolled.push_back(locationJson(Loop));
  program::SmallEdits Edited = Program.edits();
  json::Array Tables;
  for (unsigned Index : Edited.Tables)
    Tables.push_back(text(Kernel.Tables[Index].Name));
  json::Array Unrolled;
  for (const Location &Loop : Edited.unrolledLoops())
    Unrolled.push_back(locationJson(Loop));
  json::Array Copied;
  for (unsigned Index : Edited.Excerpts)
    Copied.push_back(text(Kernel.Excerpts[Index]->function().Name));
  return json::Object{
      {"copiedFunctions", std::move(Copied)},
      {"staticTables", std::move(Tables)},
      {"unrolledLoops", std::move(Unrolled)},
      {"purposes", Verdict.Asked.Purposes},
      {"keptShared", std::move(Kept)},
      {"movedArrays", std::move(Moved)},
      {"rolledLoops", std::move(Rolled)},
      {"schedule", scheduleOf(Best.Plan)},
      {"predictedSpeedup",
       Verdict.forLargeGrids() && Verdict.forLargeGrids()->isPredictable()
           ? json::Value(Verdict.predictedGain())
           : nullptr},
      {"dependsOnData", dependsOnData(Verdict)},
      {"adaptive", Verdict.IsAdaptive},
      {"variants", std::move(Variants)},
      {"stages", std::move(Stages)},
      {"frame", frameJson(Kernel, *std::ranges::max_element(
                                      Program.Variants, {},
                                      &program::Variant::FrameBytes))},
      {"launchChecks", std::move(Checks)},
      {"leastThreadsPerMultiprocessor",
       Program.LeastThreads == plan::NeverWorthwhile
           ? nullptr
           : json::Value(Program.LeastThreads)}};
}

json::Value kernelJson(const Decision &Verdict) {
  json::Object Kernel = figuresJson(Verdict.Kernel->Compiled, Verdict.model());
  json::Array Weight;
  for (const HeavyPoint &Point : Verdict.Kernel->Weight)
    Weight.push_back(weightJson(Point));
  Kernel["name"] = text(Verdict.kernel().DisplayName);
  Kernel["mangledName"] = text(Verdict.kernel().MangledName);
  Kernel["location"] = locationJson(Verdict.kernel().Where);
  Kernel["architecture"] = "sm_" + Verdict.Kernel->nvcc().Architecture;
  Kernel["blockThreads"] = Verdict.model().blockThreads();
  Kernel["blockIsAssumed"] = Verdict.Kernel->blockIsAssumed();
  Kernel["weight"] = std::move(Weight);
  json::Array Findings;
  for (const Finding &Remark : findingsOf(Verdict))
    Findings.push_back(
        json::Object{{"kind", Remark.Kind}, {"message", text(Remark.Text)}});
  Kernel["findings"] = std::move(Findings);
  Kernel["split"] = Verdict.Splits;
  Kernel["reason"] =
      Verdict.Splits ? nullptr : json::Value(text(Verdict.Reason));
  std::string Step = nextStep(Verdict);
  Kernel["nextStep"] = Step.empty() ? nullptr : json::Value(text(Step));
  Kernel["refusal"] =
      Verdict.Refusal ? diagnosticJson(*Verdict.Refusal) : nullptr;
  Kernel["plan"] = Verdict.Best ? planJson(Verdict) : nullptr;
  return Kernel;
}

} // namespace

json::Value toJson(const Decisions &Outcome) {
  json::Array Kernels;
  for (const Decision &Outcome : Outcome.Kernels)
    Kernels.push_back(kernelJson(Outcome));
  json::Array Others;
  for (const search::OtherKernel &Other : Outcome.Others)
    Others.push_back(json::Object{{"name", text(Other.Name)},
                                  {"mangledName", text(Other.MangledName)},
                                  {"registers", Other.Compiled.Registers},
                                  {"library", Other.IsOfLibrary}});
  return json::Object{{"version", 1},
                      {"kernels", std::move(Kernels)},
                      {"otherKernels", std::move(Others)}};
}

} // namespace ksplit::present
