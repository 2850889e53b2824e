#include "plan/PlanFile.h"
#include "support/Yaml.h"
#include <filesystem>

using namespace ksplit::plan;

namespace {
constexpr unsigned CurrentVersion = 1;

struct Contents {
  unsigned Version = CurrentVersion;
  std::vector<StoredPlan> Plans;
};
} // namespace

LLVM_YAML_IS_SEQUENCE_VECTOR(StoredCut)
LLVM_YAML_IS_SEQUENCE_VECTOR(StoredStage)
LLVM_YAML_IS_SEQUENCE_VECTOR(StoredPlan)

namespace llvm::yaml {

template <> struct ScalarEnumerationTraits<StoredSchedule> {
  static void enumeration(IO &Text, StoredSchedule &Value) {
    Text.enumCase(Value, "original", StoredSchedule::Original);
    Text.enumCase(Value, "chain", StoredSchedule::Chain);
    Text.enumCase(Value, "queue", StoredSchedule::Queue);
    Text.enumCase(Value, "dispatch", StoredSchedule::Dispatch);
    Text.enumCase(Value, "device-dispatch", StoredSchedule::DeviceDispatch);
    if (Text.matchEnumFallback())
      Text.setError("the schedules are original, chain, queue, dispatch and "
                    "device-dispatch");
  }
};

template <> struct MappingTraits<StoredCut> {
  static void mapping(IO &Text, StoredCut &Cut) {
    Text.mapOptional("before", Cut.Before, "");
    Text.mapOptional("after", Cut.After, "");
    Text.mapOptional("outputs", Cut.Outputs);
  }
  static std::string validate(IO &, StoredCut &Cut) {
    if (Cut.Before.empty() == Cut.After.empty())
      return "a cut takes one of 'before' and 'after'";
    return Cut.Outputs.empty() || Cut.Before.empty()
               ? ""
               : "'outputs' goes with 'after'";
  }
};

template <> struct MappingTraits<StoredStage> {
  static void mapping(IO &Text, StoredStage &Stage) {
    // Zeros are written too, to show what can be set.
    Text.mapOptional("registers", Stage.Registers);
    Text.mapOptional("block", Stage.Block);
    Text.mapOptional("spill-to-shared", Stage.SpillThreads, 0U);
  }
  static std::string validate(IO &, StoredStage &Stage) {
    if (Stage.Registers != 0 && (Stage.Registers < 24 || Stage.Registers > 255))
      return "'registers' must be 0, or from 24 to 255";
    if (Stage.Block % 32 != 0 ||
        !llvm::isPowerOf2_32(std::max(Stage.Block, 256U)) || Stage.Block > 1024)
      return "'block' must be a multiple of 32 up to 256, or 512 or 1024";
    if (llvm::alignTo(Stage.Registers, 8) * Stage.Block > 65536)
      return "such a block cannot launch with so many registers";
    if (Stage.SpillThreads != 0 &&
        (Stage.Registers == 0 || Stage.SpillThreads > 1024 ||
         Stage.SpillThreads < Stage.Block))
      return "'spill-to-shared' goes with 'registers', and is the largest "
             "block that the stage is launched with";
    return "";
  }
  // NOLINTNEXTLINE(readability-identifier-naming): the library's name.
  static const bool flow = true;
};

template <> struct MappingTraits<Measurement> {
  static void mapping(IO &Text, Measurement &Found) {
    Text.mapRequired("device", Found.Device);
    Text.mapRequired("threads", Found.Threads);
    Text.mapRequired("original-ms", Found.OriginalMilliseconds);
    Text.mapRequired("ms", Found.Milliseconds);
  }
  static std::string validate(IO &, Measurement &Found) {
    return Found.OriginalMilliseconds > 0 && Found.Milliseconds > 0
               ? ""
               : "times must be positive";
  }
};

template <> struct MappingTraits<StoredPlan> {
  static void mapping(IO &Text, StoredPlan &Plan) {
    Text.mapRequired("kernel", Plan.Kernel);
    Text.mapRequired("file", Plan.File);
    Text.mapRequired("architecture", Plan.Architecture);
    Text.mapOptional("fingerprint", Plan.Fingerprint, "");
    Text.mapRequired("schedule", Plan.Shape.Schedule);
    Text.mapOptional("cuts", Plan.Shape.Cuts);
    Text.mapOptional("rolled", Plan.Shape.Rolled);
    Text.mapOptional("noinline", Plan.Shape.Outlined);
    Text.mapOptional("rounds", Plan.Shape.Rounds, 0U);
    Text.mapOptional("batch", Plan.Shape.BatchBlocks, 0U);
    Text.mapOptional("stages", Plan.Shape.Stages);
    Text.mapOptional("least-threads", Plan.LeastThreads, 0U);
    Text.mapOptional("measured", Plan.Measured);
  }
  static std::string validate(IO &, StoredPlan &Plan) {
    return Plan.Architecture.starts_with("sm_")
               ? ""
               : "'architecture' takes a name such as sm_90";
  }
};

template <> struct MappingTraits<Contents> {
  static void mapping(IO &Text, Contents &Whole) {
    Text.mapRequired("version", Whole.Version);
    if (Whole.Version != CurrentVersion)
      return Text.setError(
          "this ksplit reads version 1 of the plan file, and this is version " +
          Twine(Whole.Version) + "; a newer ksplit may read it");
    Text.mapOptional("kernels", Whole.Plans);
  }
};

} // namespace llvm::yaml

namespace ksplit::plan {

const StoredPlan *PlanFile::find(const StoredPlan &Wanted) const {
  auto Found = std::ranges::find(Plans, Wanted.key(), &StoredPlan::key);
  return Found == Plans.end() ? nullptr : &*Found;
}

void PlanFile::store(StoredPlan Made) {
  llvm::erase_if(
      Plans, [&](const StoredPlan &Each) { return Each.key() == Made.key(); });
  Plans.push_back(std::move(Made));
  std::ranges::sort(Plans, {}, &StoredPlan::key);
}

llvm::Expected<PlanFile> parsePlanFile(const std::string &Path,
                                       llvm::StringRef Text) {
  Contents Whole;
  if (llvm::Error Failure =
          readYaml(Text, Whole,
                   {{Path},
                    "plan",
                    "",
                    "correct the file, or delete it and run `ksplit tune`"}))
    return Failure;
  PlanFile Read{Path};
  for (StoredPlan &Each : Whole.Plans) {
    Each.File = std::filesystem::path(Each.File).lexically_normal();
    if (Read.find(Each))
      return fail(
          {{Path},
           "plan",
           "'" + Each.Kernel + "' has two entries for " + Each.Architecture,
           "take one out"});
    Read.Plans.push_back(std::move(Each));
  }
  return Read;
}

std::string printPlanFile(const PlanFile &File) {
  std::string Text = "# Written by `ksplit tune`, and followed by `ksplit "
                     "split`. It may be edited.\n";
  llvm::raw_string_ostream Stream(Text);
  llvm::yaml::Output Writer(Stream);
  Contents Whole{CurrentVersion, File.Plans};
  Writer << Whole;
  return Text;
}

} // namespace ksplit::plan
