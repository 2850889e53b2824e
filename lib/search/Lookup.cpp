#include "search/Lookup.h"
#include "search/StoredPlans.h"
#include "support/Checksum.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::search {
using plan::StoredPlan;

static void warnOfKey(const StoredPlan &Entry, const std::string &Path,
                      const std::string &Why, Decisions &Out) {
  std::string Key = Path.substr(Path.rfind('/') + 1);
  Out.Warnings.push_back({Entry.Places.of(Path), Problem::Unfollowed,
                          "'" + Key + "' is not followed, as " + Why, ""});
}

/// Whether \p Entry may be for the kernel as it is, although its fingerprint
/// cannot show that.
static bool mayBeUnchanged(const StoredPlan &Entry, const Subject &Kernel) {
  if (Entry.FingerprintVersion != 1 || !Kernel.kernel().HadOtherFingerprint ||
      !Kernel.MarkedTeam.Loops.empty())
    return false;
  if (Entry.keepsOriginal())
    return true;
  auto Fitted = llvm::expectedToOptional(fromStored(Kernel, Entry));
  return Fitted && llvm::all_of(Kernel.Marked, [&](const plan::Cut &Marked) {
           return llvm::is_contained(
               llvm::map_range(Fitted->Plan.Variants.front().Cuts,
                               std::mem_fn(&plan::Cut::At)),
               Marked.At);
         });
}

std::optional<StoredPlan> findStored(const plan::PlanFile &Stored,
                                     const Wishes &Asked,
                                     const Decision &Verdict, Decisions &Out) {
  if (Stored.Plans.empty() || Asked.Tunes)
    return std::nullopt;
  StoredPlan Now = entryFor(*Verdict.Kernel, Asked.Root);
  auto PassOver = [&](const Location &Where, Problem Kind,
                      const std::string &Why, const char *Remedy) {
    Out.Warnings.push_back({Where, Kind,
                            "'" + Now.Kernel + "' " + Why +
                                ", so its plan in " + displayPath(Stored.Path) +
                                " is not followed",
                            Remedy});
    return std::nullopt;
  };
  const StoredPlan *Match = Stored.find(Now);
  if (!Match) {
    for (const StoredPlan &Entry : Stored.Plans)
      if (Entry.File == Now.File && Entry.Kernel == Now.Kernel)
        return PassOver(Entry.Places.of("architecture"), Problem::Unfollowed,
                        "is built for " + Now.Architecture + " and not for " +
                            Entry.Architecture,
                        "run `ksplit tune` on such a GPU too");
    return std::nullopt;
  }
  Location Entry = Match->Places.of();
  bool KeepsOriginal = Match->keepsOriginal();
  if (Verdict.kernel().IsSkipped)
    return KeepsOriginal ? std::nullopt
                         : PassOver(Entry, Problem::Unfollowed,
                                    "is marked 'ksplit: skip'",
                                    "take out the marker or the entry");
  if (Asked.Force && KeepsOriginal)
    return PassOver(Entry, Problem::Unfollowed, "falls under --force",
                    "leave it out with --kernel, or take out the entry");
  if (!Verdict.Asked.Purposes.empty())
    return PassOver(Entry, Problem::Unfollowed, "has limits to keep to",
                    "take out the limits or the entry");
  if (Match->Fingerprint.empty() && !Verdict.Kernel->Marked.empty())
    return PassOver(Entry, Problem::Unfollowed, "has cuts of yours",
                    "take out the cuts or the entry");
  if (Match->Fingerprint.empty() && !Verdict.Kernel->MarkedTeam.Loops.empty())
    return PassOver(Entry, Problem::Unfollowed, "has a marker for a team",
                    "take out the marker or the entry");
  bool Differs =
      !Match->Fingerprint.empty() && Match->Fingerprint != Now.Fingerprint;
  if (Differs && !mayBeUnchanged(*Match, *Verdict.Kernel))
    return PassOver(Match->Places.of("fingerprint"), Problem::Stale,
                    "or a callee has changed since it was tuned",
                    "run `ksplit tune` again");
  auto Overrule = [&](unsigned LeastThreads, const std::string &Path) {
    if (Asked.Force && LeastThreads)
      warnOfKey(*Match, Path + "least-threads",
                "--force runs the stages on any grid", Out);
  };
  Overrule(Match->Plan.LeastThreads, "");
  for (auto [Index, Planned] : llvm::enumerate(Match->Plan.Variants))
    Overrule(Planned.Assumes.LeastThreads,
             "variants/" + std::to_string(Index) + "/");
  StoredPlan Followed = *Match;
  // Its times may be those of another kernel.
  if (Differs)
    Followed.Measured.reset();
  return Followed;
}

void warnOfIdleSettings(const StoredPlan &Entry, const Candidate &Followed,
                        const toolchain::Implied &Nvcc, Decisions &Out) {
  for (auto [Index, Planned, Built] : llvm::enumerate(
           Entry.Plan.Variants, llvm::ArrayRef(Followed.Program->Variants)
                                    .take_front(Entry.Plan.Variants.size()))) {
    std::string Path = "variants/" + std::to_string(Index);
    if (Built.Holds.isFalse() && !Entry.PlannerPicksArms)
      Out.Warnings.push_back(
          {Entry.Places.of(Path), Problem::Unfollowed,
           "this variant never runs, as the earlier ones leave it no launch",
           ""});
    if (Planned.Settings.Rounds && !Built.hasOpenLoop())
      warnOfKey(Entry, Path + "/rounds",
                "the length of its loops is known at the launch", Out);
    if (Planned.Settings.Team.ListBytes &&
        llvm::none_of(Built.Stages.back().Team.Loops,
                      std::mem_fn(&program::SharedLoop::HasList)))
      warnOfKey(Entry, Path + "/team/list-bytes", "no inner loop can be listed",
                Out);
    for (auto [Stage, Settings] : llvm::enumerate(Planned.Settings.Stages))
      if (Settings.SpillThreads && !Nvcc.canSpillToShared())
        warnOfKey(Entry,
                  Path + "/stages/" + std::to_string(Stage) +
                      "/spill-to-shared",
                  "it needs CUDA 13 and no -rdc", Out);
  }
}

static void warnOfIdleKeys(const StoredPlan &Entry, Decisions &Out) {
  for (const auto &[Key, Why] : Entry.IdleKeys)
    warnOfKey(Entry, Key, Why, Out);
  for (const char *Key :
       {"least-threads", "measured", "limits", "select-on-device"})
    if (Entry.keepsOriginal() && Entry.Places.has(Key))
      warnOfKey(Entry, Key, "the entry keeps the original", Out);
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
  for (const Source &Reader : Sources) {
    if (!Reader.Read.Sources.contains(File))
      continue;
    for (const auto &Kernel : Reader.Read.Kernels) {
      if (Kernel->Where.File != File)
        continue;
      if (Kernel->DisplayName == Entry.Kernel)
        return std::nullopt;
      if (withoutSpaces(Kernel->DisplayName) == withoutSpaces(Entry.Kernel))
        Spelling = Kernel->DisplayName;
    }
    IsRead = true;
    IsExcused = IsExcused || mayBeElsewhere(Entry, File, Reader);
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
  for (const StoredPlan &Entry : Stored.Plans) {
    warnOfIdleKeys(Entry, Out);
    if (std::optional<Diagnostic> Stray = findStray(Entry, Sources, Root))
      Out.Warnings.push_back(*Stray);
  }
}

} // namespace ksplit::search
