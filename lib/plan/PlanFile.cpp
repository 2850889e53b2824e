#include "plan/PlanFile.h"
#include "support/Transaction.h"
#include "support/Yaml.h"
#include "support/YamlOutline.h"
#include "llvm/ADT/StringExtras.h"
#include <filesystem>

using namespace ksplit::plan;

namespace {
constexpr unsigned CurrentVersion = 1;
constexpr const char *Heading = "# Written by `ksplit tune`, and followed by "
                                "`ksplit split`. It may be edited.";
constexpr const char *CorrectIt =
    "correct the file, or delete it and run `ksplit tune`";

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
    // checkEntry() asks for those that are required, so that a mistyped key is
    // reported as such.
    Text.mapOptional("kernel", Plan.Kernel);
    Text.mapOptional("file", Plan.File);
    Text.mapOptional("architecture", Plan.Architecture);
    Text.mapOptional("fingerprint", Plan.Fingerprint, "");
    Text.mapOptional("schedule", Plan.Shape.Schedule);
    Text.mapOptional("cuts", Plan.Shape.Cuts);
    Text.mapOptional("rolled", Plan.Shape.Rolled);
    Text.mapOptional("noinline", Plan.Shape.Outlined);
    Text.mapOptional("rounds", Plan.Shape.Rounds, 0U);
    Text.mapOptional("batch", Plan.Shape.BatchBlocks, 0U);
    Text.mapOptional("stages", Plan.Shape.Stages);
    Text.mapOptional("least-threads", Plan.LeastThreads, 0U);
    Text.mapOptional("measured", Plan.Measured);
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

Location KeyPlaces::of(const std::string &Path) const {
  auto Found = ByPath.find(has(Path) ? Path : "");
  return Found == ByPath.end() ? Location() : Found->second;
}

void PlanFile::store(StoredPlan Entry) {
  if (const StoredPlan *Old = find(Entry))
    Entry.Comments = Old->Comments;
  llvm::erase_if(
      Plans, [&](const StoredPlan &Each) { return Each.key() == Entry.key(); });
  Plans.push_back(std::move(Entry));
  std::ranges::sort(Plans, {}, &StoredPlan::key);
}

/// Null for a \p Path outside the entries. Leaves what follows the entry's own.
static StoredPlan *entryAt(llvm::StringRef &Path,
                           std::vector<StoredPlan> &Plans) {
  size_t Index = 0;
  if (!Path.consume_front("kernels/") || Path.consumeInteger(10, Index) ||
      Index >= Plans.size())
    return nullptr;
  Path.consume_front("/");
  return &Plans[Index];
}

static llvm::Error checkEntry(const StoredPlan &Entry,
                              const PlanFile &Earlier) {
  const KeyPlaces &Places = Entry.Places;
  for (std::string Key : {"kernel", "file", "architecture", "schedule"})
    if (!Places.has(Key))
      return fail({Places.of(), Problem::Plan,
                   "missing required key '" + Key + "'", CorrectIt});
  if (!Entry.Architecture.starts_with("sm_"))
    return fail({Places.of("architecture"), Problem::Plan,
                 "'architecture' takes a name such as sm_90", CorrectIt});
  if (const StoredPlan *Twin = Earlier.find(Entry))
    return fail(
        {Places.of(), Problem::Plan,
         "'" + Entry.Kernel + "' has two entries for " + Entry.Architecture,
         "take out this one, or the one on line " +
             std::to_string(Twin->Places.of().Line)});
  return llvm::Error::success();
}

llvm::Expected<PlanFile> parsePlanFile(const std::string &Path,
                                       llvm::StringRef Text) {
  Contents Whole;
  if (llvm::Error Failure =
          readYaml(Text, Whole, {{Path}, Problem::Plan, "", CorrectIt}))
    return Failure;
  PlanFile Read{Path};
  YamlOutline Outline = outlineYaml(Path, Text);
  for (StoredPlan &Each : Whole.Plans)
    Each.Places.ByPath[""] = Outline.Places["kernels"];
  for (const auto &[Key, Where] : Outline.Places)
    if (llvm::StringRef Rest = Key;
        StoredPlan *Owner = entryAt(Rest, Whole.Plans))
      Owner->Places.ByPath[Rest.str()] = Where;
  for (const auto &[Key, Comment] : Outline.Comments)
    if (llvm::StringRef Rest = Key;
        StoredPlan *Owner = entryAt(Rest, Whole.Plans))
      Owner->Comments.push_back(Comment);
    else if (Comment != Heading)
      Read.Comments.push_back(Comment);
  for (StoredPlan &Each : Whole.Plans) {
    Each.File = std::filesystem::path(Each.File).lexically_normal();
    if (llvm::Error Failure = checkEntry(Each, Read))
      return Failure;
    Read.Plans.push_back(std::move(Each));
  }
  return Read;
}

std::string printPlanFile(const PlanFile &File) {
  std::string Bare;
  llvm::raw_string_ostream Stream(Bare);
  llvm::yaml::Output Writer(Stream);
  Contents Whole{CurrentVersion, File.Plans};
  Writer << Whole;

  std::string Text = std::string(Heading) + "\n";
  for (const std::string &Comment : File.Comments)
    Text += Comment + "\n";
  auto Entry = File.Plans.begin();
  for (llvm::StringRef Line :
       llvm::split(llvm::StringRef(Bare).rtrim(), '\n')) {
    if (Line.starts_with("  - kernel:"))
      for (const std::string &Comment : Entry++->Comments)
        Text += "  " + Comment + "\n";
    Text += Line.str() + "\n";
  }
  return Text;
}

llvm::Error updatePlanFile(const std::string &Path,
                           llvm::ArrayRef<StoredPlan> Entries) {
  PlanFile File{Path};
  if (std::error_code Ignored; std::filesystem::exists(Path, Ignored)) {
    auto Text = readFile(Path);
    if (!Text)
      return Text.takeError();
    if (llvm::Error Failure = parsePlanFile(Path, *Text).moveInto(File))
      return Failure;
  }
  for (const StoredPlan &Each : Entries)
    File.store(Each);
  std::string Target = canonicalPath(Path);
  return commitFiles(parentPath(Target), {{Target, printPlanFile(File)}});
}

} // namespace ksplit::plan
