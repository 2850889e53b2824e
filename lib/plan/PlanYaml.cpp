#include "plan/PlanYaml.h"
#include "plan/Constants.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::plan {

void mapEntryHead(llvm::yaml::IO &Text, StoredPlan &Entry) {
  // parsePlanFile asks for those that are required, so that a mistyped key is
  // reported as such.
  Text.mapOptional("kernel", Entry.Kernel);
  Text.mapOptional("file", Entry.File);
  Text.mapOptional("architecture", Entry.Architecture);
  Text.mapOptional("fingerprint", Entry.Fingerprint, "");
}

void mapCutsAndSettings(llvm::yaml::IO &Text, NamedVariant &Variant) {
  Text.mapOptional("cuts", Variant.Cuts);
  Text.mapOptional("rolled", Variant.Settings.Rolled);
  Text.mapOptional("noinline", Variant.Settings.Outlined);
  Text.mapOptional("rounds", Variant.Settings.Rounds, 0U);
  Text.mapOptional("batch", Variant.Settings.BatchBlocks, 0U);
  Text.mapOptional("stages", Variant.Settings.Stages);
}

} // namespace ksplit::plan

namespace llvm::yaml {
using namespace ksplit::plan;

static constexpr const char *WrongCap =
    "'registers' must be 0, or from 24 to 255";

static bool isRegisterCap(unsigned Registers) {
  return Registers == 0 || (Registers >= 24 && Registers <= 255);
}

void ScalarEnumerationTraits<MappingKind>::enumeration(IO &Text,
                                                       MappingKind &Kind) {
  std::vector<StringRef> Spellings;
#define MAPPING(Which, Name)
#define REGROUPING(Which, Name)                                                \
  Text.enumCase(Kind, Name, MappingKind::Which);                               \
  Spellings.emplace_back(Name);
#include "plan/Mappings.def"
  if (Text.matchEnumFallback())
    Text.setError("'regroup' takes one of " + join(Spellings, ", "));
}

void MappingTraits<StageSettings>::mapping(IO &Text, StageSettings &Stage) {
  // Zeros are written too, to show what can be set.
  Text.mapOptional("registers", Stage.Registers);
  Text.mapOptional("block", Stage.Block);
  Text.mapOptional("spill-to-shared", Stage.SpillThreads, 0U);
}

std::string MappingTraits<StageSettings>::validate(IO &, StageSettings &Stage) {
  if (!isRegisterCap(Stage.Registers))
    return WrongCap;
  if (Stage.Block % 32 != 0 || !isPowerOf2_32(std::max(Stage.Block, 256U)) ||
      Stage.Block > 1024)
    return "'block' must be a multiple of 32 up to 256, or 512 or 1024";
  if (alignTo(Stage.Registers, 8) * Stage.Block > 65536)
    return "such a block cannot launch with so many registers";
  if (Stage.SpillThreads != 0 &&
      (Stage.Registers == 0 || Stage.SpillThreads > 1024 ||
       Stage.SpillThreads < Stage.Block))
    return "'spill-to-shared' goes with 'registers', and is the largest "
           "block that the stage is launched with";
  return "";
}

void MappingTraits<Limits>::mapping(IO &Text, Limits &Limits) {
  Text.mapOptional("block", Limits.BlockThreads, 0U);
  Text.mapOptional("registers", Limits.Registers, 0U);
  Text.mapOptional("never-original", Limits.HasNoFallback, false);
}

std::string MappingTraits<Limits>::validate(IO &, Limits &Limits) {
  if (Limits.BlockThreads > 1024)
    return "'block' must be at most 1024";
  return isRegisterCap(Limits.Registers) ? "" : WrongCap;
}

/// Empty if nothing is wrong with it.
static std::string checkOrder(const NamedCut &Cut) {
  if (Cut.Regrouping != MappingKind::Sorted)
    return Cut.Order == Order()
               ? ""
               : "'by', 'bins' and 'local' go with 'regroup: sort'";
  if (Cut.Order.Keys.empty() || Cut.Order.Keys.size() > Order::MostKeys)
    return "'regroup: sort' takes one or two keys in 'by'";
  if (Cut.Order.Bins < Order::LeastBins || Cut.Order.Bins > Order::MostBins)
    return ("'bins' must be from " + Twine(Order::LeastBins) + " to " +
            Twine(Order::MostBins))
        .str();
  return "";
}

void MappingTraits<NamedCut>::mapping(IO &Text, NamedCut &Cut) {
  std::string Before = Cut.IsAfter ? "" : Cut.At;
  std::string After = Cut.IsAfter ? Cut.At : "";
  Text.mapOptional("before", Before, "");
  Text.mapOptional("after", After, "");
  Text.mapOptional("outputs", Cut.Outputs);
  Text.mapOptional("every", Cut.Every, 0U);
  Text.mapOptional("regroup", Cut.Regrouping, NoRegrouping);
  Text.mapOptional("by", Cut.Order.Keys);
  Text.mapOptional("bins", Cut.Order.Bins, Order::UsualBins);
  Text.mapOptional("local", Cut.Order.IsLocal, false);
  Cut.At = Before + After;
  Cut.IsAfter = Before.empty();
  if (Text.outputting() || Text.error())
    return;
  if (Before.empty() == After.empty())
    Text.setError("a cut takes one of 'before' and 'after'");
  else if (!Cut.Outputs.empty() && !Cut.IsAfter)
    Text.setError("'outputs' goes with 'after'");
  else if (std::string Fault = checkOrder(Cut); !Fault.empty())
    Text.setError(Fault);
}

void MappingTraits<NamedTeam>::mapping(IO &Text, NamedTeam &Team) {
  Text.mapRequired("lanes", Team.Lanes);
  Text.mapRequired("loops", Team.Loops);
  Text.mapOptional("arrays", Team.Arrays);
  Text.mapOptional("list-bytes", Team.ListBytes, 0U);
  Text.mapOptional("least-iterations", Team.LeastIterations, 0U);
}

std::string MappingTraits<NamedTeam>::validate(IO &, NamedTeam &Team) {
  if (Team.Lanes < LeastLanes || Team.Lanes > MostLanes)
    return "'lanes' must be from 2 to 32";
  if (Team.ListBytes > MostListBytes || Team.ListBytes % 4 != 0)
    return "'list-bytes' must be a multiple of 4, up to 1536";
  return Team.Loops.empty() ? "a team takes at least one loop" : "";
}

void MappingTraits<NamedVariant>::mapping(IO &Text, NamedVariant &Variant) {
  std::string Assumed = describe(Variant.Assumes.Constants);
  Text.mapOptional("assume", Assumed, "");
  if (!Text.outputting() && !Assumed.empty())
    if (Error Fault =
            parseConstants(Assumed).moveInto(Variant.Assumes.Constants))
      return Text.setError("'assume' " + toString(std::move(Fault)));
  // The library writes an empty list if it is the first key.
  if (!Text.outputting() || !Variant.Assumes.LeftOut.empty())
    Text.mapOptional("without", Variant.Assumes.LeftOut);
  Text.mapOptional("least-threads", Variant.Assumes.LeastThreads, 0U);
  Text.mapOptional("most-threads", Variant.Assumes.MostThreads, 0U);
  Text.mapOptional("team", Variant.Settings.Team, NamedTeam());
  mapCutsAndSettings(Text, Variant);
  Text.mapOptional("scratch", Variant.Settings.Moved);
  Text.mapOptional("static", Variant.Settings.StaticTables);
  Text.mapOptional("unrolled", Variant.Settings.Unrolled);
  Text.mapOptional("copied", Variant.Settings.Copied);
}

void MappingTraits<NamedPlan>::mapping(IO &Text, NamedPlan &Plan) {
  Text.mapOptional("select-on-device", Plan.IsSelectedOnDevice, false);
  Text.mapOptional("least-threads", Plan.LeastThreads, 0U);
  Text.mapOptional("limits", Plan.Limits, Limits());
  // An empty list says that the original runs, so it is written too.
  if (Text.outputting())
    Text.mapRequired("variants", Plan.Variants);
  else
    Text.mapOptional("variants", Plan.Variants);
}

void MappingTraits<Measurement>::mapping(IO &Text, Measurement &Measured) {
  Text.mapRequired("device", Measured.Device);
  Text.mapRequired("threads", Measured.Threads);
  Text.mapRequired("original-ms", Measured.OriginalMilliseconds);
  Text.mapRequired("ms", Measured.Milliseconds);
  Text.mapOptional("of", Measured.Of, "");
}

std::string MappingTraits<Measurement>::validate(IO &, Measurement &Measured) {
  return Measured.OriginalMilliseconds > 0 && Measured.Milliseconds > 0
             ? ""
             : "times must be positive";
}

} // namespace llvm::yaml
