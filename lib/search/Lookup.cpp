#include "search/Lookup.h"
#include "search/StoredPlans.h"
#include "support/Checksum.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::search {
using plan::StoredPlan;
using plan::StoredSchedule;

static void warnOfKey(const StoredPlan &Entry, const std::string &Path,
                      const std::string &Why, Decisions &Out) {
  std::string Key = Path.substr(Path.rfind('/') + 1);
  Out.Warnings.push_back({Entry.Places.of(Path), Problem::Unfollowed,
                          "'" + Key + "' is not followed, as " + Why, ""});
}

const StoredPlan *findStored(const plan::PlanFile &Stored, const Wishes &Asked,
                             const Decision &Made, Decisions &Out) {
  if (Stored.Plans.empty() || Asked.Tunes)
    return nullptr;
  StoredPlan Now = entryFor(Made, Asked.Root);
  auto PassOver = [&](const Location &Where, Problem Kind,
                      const std::string &Why, const char *Remedy) {
    Out.Warnings.push_back({Where, Kind,
                            "'" + Now.Kernel + "' " + Why +
                                ", so its plan in " + displayPath(Stored.Path) +
                                " is not followed",
                            Remedy});
    return nullptr;
  };
  const StoredPlan *Found = Stored.find(Now);
  if (!Found) {
    for (const StoredPlan &Each : Stored.Plans)
      if (Each.File == Now.File && Each.Kernel == Now.Kernel)
        return PassOver(Each.Places.of("architecture"), Problem::Unfollowed,
                        "is built for " + Now.Architecture + " and not for " +
                            Each.Architecture,
                        "run `ksplit tune` on such a GPU too");
    return nullptr;
  }
  Location Entry = Found->Places.of();
  bool KeepsOriginal = Found->Shape.Schedule == StoredSchedule::Original;
  if (Made.kernel().IsSkipped)
    return KeepsOriginal ? nullptr
                         : PassOver(Entry, Problem::Unfollowed,
                                    "is marked 'ksplit: skip'",
                                    "take out the marker or the entry");
  if (Asked.Force && KeepsOriginal)
    return PassOver(Entry, Problem::Unfollowed, "falls under --force",
                    "leave it out with --kernel, or take out the entry");
  if (!Made.Purposes.empty())
    return PassOver(Entry, Problem::Unfollowed, "has limits to keep to",
                    "take out the limits or the entry");
  if (Found->Fingerprint.empty() && !Made.Marked.Cuts.empty())
    return PassOver(Entry, Problem::Unfollowed, "has cuts of yours",
                    "take out the cuts or the entry");
  if (!Found->Fingerprint.empty() && Found->Fingerprint != Now.Fingerprint)
    return PassOver(Found->Places.of("fingerprint"), Problem::Stale,
                    "or a callee has changed since it was tuned",
                    "run `ksplit tune` again");
  if (Asked.Force && Found->LeastThreads)
    warnOfKey(*Found, "least-threads", "--force runs the stages on any grid",
              Out);
  return Found;
}

void warnOfIdleSettings(const StoredPlan &Entry, const program::Program &Parts,
                        const toolchain::Implied &Nvcc, Decisions &Out) {
  const plan::Layout &Shape = Entry.Shape;
  if (Shape.Rounds && !Parts.isDispatch() &&
      llvm::none_of(Parts.Stages, [&](const program::Stage &Each) {
        return !Each.Within.empty() && !Parts.Loops[Each.Within.front()].Trips;
      }))
    warnOfKey(Entry, "rounds", "the length of its loops is known at the launch",
              Out);
  for (auto [Index, Each] : llvm::enumerate(Shape.Stages))
    if (Each.SpillThreads && !Nvcc.canSpillToShared())
      warnOfKey(Entry, "stages/" + std::to_string(Index) + "/spill-to-shared",
                "it needs CUDA 13 and no -rdc", Out);
}

static void warnOfIdleKeys(const StoredPlan &Entry, Decisions &Out) {
  const plan::Layout &Shape = Entry.Shape;
  if (Shape.Schedule == StoredSchedule::Chain ||
      Shape.Schedule == StoredSchedule::Queue)
    return;
  bool IsOriginal = Shape.Schedule == StoredSchedule::Original;
  for (auto [Key, IsIdle] :
       {std::pair("cuts", !Shape.Cuts.empty()),
        {"rolled", !Shape.Rolled.empty()},
        {"noinline", !Shape.Outlined.empty()},
        {"rounds", Shape.Rounds != 0},
        {"batch", Shape.BatchBlocks != 0},
        {"stages", IsOriginal && !Shape.Stages.empty()},
        {"least-threads", IsOriginal && Entry.LeastThreads != 0},
        {"measured", IsOriginal && Entry.Measured.has_value()}})
    if (IsIdle)
      warnOfKey(
          Entry, Key,
          IsOriginal
              ? "the schedule is 'original'"
              : "it goes with a chain or a queue, and not with a dispatch",
          Out);
}

static std::string withoutSpaces(std::string Name) {
  std::erase(Name, ' ');
  return Name;
}

/// Whether \p Entry may be for an instance that only another program has.
static bool mayBeElsewhere(const StoredPlan &Entry, const std::string &File,
                           const Source &Reader) {
  if (!Entry.Kernel.ends_with('>') || File == Reader.path())
    return false;
  llvm::StringRef Name = llvm::StringRef(Entry.Kernel).split('<').first;
  Name = Name.substr(Name.rfind(':') + 1);
  for (const auto &Kernel : Reader.Read.Kernels)
    if (Kernel->Where.File == File && Kernel->Name == Name)
      return !Kernel->TemplateParameters.empty();
  return llvm::is_contained(tokensOf(Reader.Read.Sources.at(File)), Name);
}

static std::optional<Diagnostic> findStray(const StoredPlan &Entry,
                                           const std::deque<Source> &Sources,
                                           const std::string &Root) {
  std::string File = canonicalPath(Entry.File, Root);
  if (!llvm::sys::fs::is_regular_file(File))
    return Diagnostic{Entry.Places.of("file"), Problem::Unfollowed,
                      "there is no file '" + Entry.File + "'",
                      "an entry's file is named from --root"};
  if (std::string Name = relativePath(File, Root); Name != Entry.File)
    return Diagnostic{Entry.Places.of("file"), Problem::Unfollowed,
                      "'" + Entry.File +
                          "' is not the file's own path from the root",
                      "write it as '" + Name + "'"};
  bool IsRead = false;
  bool IsExcused = false;
  std::string Spelling;
  for (const Source &Each : Sources) {
    if (!Each.Read.Sources.contains(File))
      continue;
    for (const auto &Kernel : Each.Read.Kernels) {
      if (Kernel->Where.File != File)
        continue;
      if (Kernel->DisplayName == Entry.Kernel)
        return std::nullopt;
      if (withoutSpaces(Kernel->DisplayName) == withoutSpaces(Entry.Kernel))
        Spelling = Kernel->DisplayName;
    }
    IsRead = true;
    IsExcused = IsExcused || mayBeElsewhere(Entry, File, Each);
  }
  if (!IsRead || (IsExcused && Spelling.empty()))
    return std::nullopt;
  return Diagnostic{Entry.Places.of("kernel"), Problem::Unfollowed,
                    "'" + Entry.File + "' has no kernel '" + Entry.Kernel + "'",
                    Spelling.empty() ? "`ksplit report` lists the kernels"
                                     : "write it as '" + Spelling + "'"};
}

void warnOfStrays(const plan::PlanFile &Stored,
                  const std::deque<Source> &Sources, const std::string &Root,
                  Decisions &Out) {
  for (const StoredPlan &Each : Stored.Plans) {
    warnOfIdleKeys(Each, Out);
    if (std::optional<Diagnostic> Stray = findStray(Each, Sources, Root))
      Out.Warnings.push_back(*Stray);
  }
}

} // namespace ksplit::search
