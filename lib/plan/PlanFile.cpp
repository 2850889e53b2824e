#include "plan/PlanFile.h"
#include "plan/Migration.h"
#include "plan/PlanYaml.h"
#include "support/Checksum.h"
#include "support/Transaction.h"
#include "support/Yaml.h"
#include "support/YamlOutline.h"
#include "llvm/ADT/StringExtras.h"
#include <filesystem>

using namespace ksplit::plan;

namespace {
constexpr const char *Heading = "# Written by `ksplit tune`, and followed by "
                                "`ksplit split`. It may be edited.";
constexpr const char *CorrectIt =
    "correct the file, or delete it and run `ksplit tune`";

struct Contents {
  unsigned Version = CurrentVersion;
  std::vector<StoredPlan> Plans;
};
} // namespace

LLVM_YAML_IS_SEQUENCE_VECTOR(StoredPlan)

namespace llvm::yaml {

template <> struct MappingTraits<StoredPlan> {
  static void mapping(IO &Text, StoredPlan &Entry) {
    if (static_cast<const Contents *>(Text.getContext())->Version == 1)
      return readVersion1(Text, Entry);
    mapEntryHead(Text, Entry);
    Text.mapOptional("fingerprint-version", Entry.FingerprintVersion,
                     CurrentVersion);
    std::string Arms = Entry.PlannerPicksArms ? "auto" : "";
    Text.mapOptional("arms", Arms, "");
    Entry.PlannerPicksArms = !Arms.empty();
    if (Entry.PlannerPicksArms && Arms != "auto")
      return Text.setError("'arms' takes only 'auto'");
    MappingTraits<NamedPlan>::mapping(Text, Entry.Plan);
    Text.mapOptional("measured", Entry.Measured);
  }
};

template <> struct MappingTraits<Contents> {
  static void mapping(IO &Text, Contents &Whole) {
    Text.mapRequired("version", Whole.Version);
    if (Whole.Version < 1 || Whole.Version > CurrentVersion)
      return Text.setError(
          "this ksplit reads versions 1 and 2 of the plan file, and this is "
          "version " +
          Twine(Whole.Version) + "; a newer ksplit may read it");
    Text.setContext(&Whole);
    Text.mapOptional("kernels", Whole.Plans);
  }
};

} // namespace llvm::yaml

namespace ksplit::plan {

const StoredPlan *PlanFile::find(const StoredPlan &Sought) const {
  auto Entry = std::ranges::find(Plans, Sought.key(), &StoredPlan::key);
  return Entry == Plans.end() ? nullptr : &*Entry;
}

Location KeyPlaces::of(const std::string &Path) const {
  if (auto Place = ByPath.find(Path); Place != ByPath.end())
    return Place->second;
  size_t Slash = Path.rfind('/');
  return Path.empty()
             ? Location()
             : of(Path.substr(0, Slash == std::string::npos ? 0 : Slash));
}

void PlanFile::store(StoredPlan Entry) {
  if (const StoredPlan *Old = find(Entry))
    Entry.Comments = Old->Comments;
  llvm::erase_if(Plans, [&](const StoredPlan &Other) {
    return Other.key() == Entry.key();
  });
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

static llvm::Error checkEntry(const StoredPlan &Entry, unsigned Version,
                              const PlanFile &Earlier) {
  const KeyPlaces &Places = Entry.Places;
  for (std::string Key : {"kernel", "file", "architecture",
                          Version == 1             ? "schedule"
                          : Entry.PlannerPicksArms ? "arms"
                                                   : "variants"})
    if (!Places.has(Key))
      return fail({Places.of(), Problem::Plan,
                   "missing required key '" + Key + "'", CorrectIt});
  if (!Entry.Architecture.starts_with("sm_"))
    return fail({Places.of("architecture"), Problem::Plan,
                 "'architecture' takes a name such as sm_90", CorrectIt});
  for (auto [Index, Variant] : llvm::enumerate(Entry.Plan.Variants))
    if (Entry.PlannerPicksArms &&
        Variant !=
            NamedVariant{.Settings = {.Stages = Variant.Settings.Stages}})
      return fail({Places.of("variants/" + std::to_string(Index)),
                   Problem::Plan,
                   "with 'arms: auto', a variant takes only 'stages'",
                   "name its arms with 'without', and take out 'arms'"});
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
  for (StoredPlan &Entry : Whole.Plans)
    Entry.Places.ByPath[""] = Outline.Places["kernels"];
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
  for (StoredPlan &Entry : Whole.Plans) {
    Entry.File = std::filesystem::path(Entry.File).lexically_normal();
    if (llvm::Error Failure = checkEntry(Entry, Whole.Version, Read))
      return Failure;
    if (Whole.Version == 1)
      movePlacesFromVersion1(Entry);
    if (Entry.Measured && !Entry.Measured->Of.empty() &&
        (Entry.PlannerPicksArms ||
         Entry.Measured->Of != checksumOf(Entry.Plan)))
      Entry.Measured.reset();
    Read.Plans.push_back(std::move(Entry));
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

std::string checksumOf(const NamedPlan &Plan) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::yaml::Output Writer(Stream);
  NamedPlan Printed = Plan;
  Writer << Printed;
  return checksumOfBytes(Text);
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
  for (const StoredPlan &Entry : Entries)
    File.store(Entry);
  std::string Target = canonicalPath(Path);
  return commitFiles(parentPath(Target), {{Target, printPlanFile(File)}});
}

} // namespace ksplit::plan
