#include "search/Selection.h"
#include "program/cuts/Placement.h"
#include "search/Roster.h"

namespace ksplit::search {
using namespace model;

static bool matches(const Kernel &Named, const Wishes &Asked) {
  return Asked.Kernels.empty() ||
         llvm::any_of(Asked.Kernels, [&](const llvm::GlobPattern &Pattern) {
           return Pattern.match(Named.Name) ||
                  Pattern.match(Named.Scope + Named.Name) ||
                  Pattern.match(Named.DisplayName);
         });
}

static void readLaunches(const std::deque<Source> &Sources, Selected &Out) {
  if (Out.Kernel->isOfLibrary()) {
    unsigned Threads = Out.Kernel->Runs->BlockThreads;
    Out.Launches = {Threads, Threads, 0, /*HasUnknownGrid=*/true};
    return;
  }
  for (const Source &File : Sources)
    for (const LaunchSite &Site : File.Read.Launches) {
      if (!Site.Kernels.contains(Out.Kernel->MangledName))
        continue;
      Out.Launches.LargestBlock =
          std::max(Out.Launches.LargestBlock, Site.BlockThreads);
      // Less one, zero is the largest.
      Out.Launches.SmallestBlock =
          std::min(Out.Launches.SmallestBlock - 1, Site.BlockThreads - 1) + 1;
      Out.Launches.SmallestGrid =
          std::min(Out.Launches.SmallestGrid - 1,
                   Site.GridBlocks * Site.BlockThreads - 1) +
          1;
      Out.Launches.HasUnknownGrid |= Site.GridBlocks * Site.BlockThreads == 0;
      // Captures have taken the place of an argument.
      if (Out.Kernel->Runs)
        continue;
      for (auto [Second, Text] : llvm::enumerate(Site.Arguments))
        for (size_t First = 0; First < Second; ++First)
          if (!llvm::is_contained({"", "0", "NULL", "nullptr"},
                                  llvm::StringRef(Text)) &&
              Site.Arguments[First] == Text)
            Out.Launches.Same.insert({First, Second});
    }
}

/// The files that the split of \p Defined cannot do without editing.
static std::vector<std::string> filesOf(const Kernel &Defined) {
  std::vector<std::string> Files = {Defined.launched().Where.File};
  if (Defined.Runs && !Defined.Obstacle) {
    Files.push_back(Defined.Anchors.front().File);
    for (const Insertion &Tag : Defined.Runs->Tags)
      Files.push_back(Tag.File);
  }
  return Files;
}

/// True if each would have a lambda list other captures.
static bool tagOtherwise(const Kernel &One, const Kernel &Other) {
  if (!One.Runs || !Other.Runs || One.CopyObstacle || Other.CopyObstacle)
    return false;
  for (const Insertion &Own : One.Runs->Tags)
    for (const Insertion &Others : Other.Runs->Tags)
      if (Own.Offset == Others.Offset && Own.File == Others.File &&
          Own.Text != Others.Text)
        return true;
  return false;
}

/// One text can be rewritten in only one way.
static std::optional<Diagnostic> findObstacle(const std::deque<Source> &Sources,
                                              const Kernel &Defined,
                                              const Wishes &Asked) {
  for (const std::string &File : filesOf(Defined))
    if (!isWithin(File, Asked.Root))
      return Diagnostic{Defined.Where, Problem::Root,
                        (Defined.Runs ? "'" + File + "'" : "the kernel") +
                            " is outside the root, '" + Asked.Root + "'",
                        "name a folder that holds it with --root"};
  for (const Source &File : Sources)
    for (const auto &Other : File.Read.Kernels) {
      if (tagOtherwise(Defined, *Other))
        return Diagnostic{Defined.Where, Problem::Template,
                          "a lambda here captures other variables in another "
                          "instance or source file",
                          "list its captures between the brackets"};
      bool IsOtherInstance = Other->MangledName != Defined.MangledName;
      if (Other->Where != Defined.Where || (IsOtherInstance && Defined.Runs))
        continue;
      if (IsOtherInstance
              ? Defined.TemplateParameters.empty() ||
                    Other->Scope + Other->Name != Defined.Scope + Defined.Name
              : Other->Fingerprint != Defined.Fingerprint)
        return Diagnostic{Defined.Where, Problem::Preprocessor,
                          "the kernel's file is compiled more than once, with "
                          "different meanings",
                          "make it a template, or name one --target"};
    }
  return std::nullopt;
}

/// A library on the -I path is no system header. Its own kernels are those
/// outside the root that nothing within it launches or gives a callable.
static bool isOfLibrary(const Source &File, const Kernel &Defined,
                        const std::string &Root) {
  return isWithin(File.path(), Root) && !isWithin(Defined.Where.File, Root) &&
         llvm::none_of(File.Read.Launches, [&](const LaunchSite &Site) {
           return Site.Kernels.contains(Defined.MangledName) &&
                  isWithin(Site.Where.File, Root);
         });
}

bool wasSplitBefore(const Source &In, const model::Kernel &Kernel) {
  return llvm::any_of(In.Read.Removed, [&](const Generated &Block) {
    return Block.Kernel == Kernel.Name;
  });
}

bool mayHaveSelected(const Source &File, const Wishes &Asked) {
  // ptxas may know kernels that Clang does not, and a report lists those.
  if ((Asked.Kernels.empty() && !Asked.Tunes) || !File.Read.Errors.empty())
    return true;
  return llvm::any_of(File.Read.Kernels, [&](const auto &Defined) {
    return matches(*Defined, Asked) || wasSplitBefore(File, *Defined);
  });
}

static void warnIfStale(const std::deque<Source> &Sources, Decisions &Out) {
  std::map<std::string, std::set<std::string>> Now;
  std::set<std::string> Incomparable;
  for (const Source &File : Sources)
    for (const auto &Defined : File.Read.Kernels)
      for (const Kernel *Named : {Defined.get(), &Defined->launched()}) {
        Now[Named->Name].insert(fingerprintOf(*Named));
        if (Named->HadOtherFingerprint)
          Incomparable.insert(Named->Name);
      }
  for (const Source &File : Sources)
    for (const Generated &Old : File.Read.Removed)
      if (!Now[Old.Kernel].contains(Old.Fingerprint) &&
          !(Old.IsOfFormat1 && Incomparable.contains(Old.Kernel)))
        Out.Warnings.push_back(
            {Old.Where, Problem::Stale,
             "'" + Old.Kernel +
                 "' or a callee has changed since this code was generated from "
                 "it",
             "name all the files that define or launch it; `ksplit split "
             "--in-place` then generates it again, and --undo takes it out"});
}

/// Takes the markers that it uses out of \p Unused.
static plan::Team markedTeamOf(const Kernel &Defined,
                               const std::map<Location, unsigned> &Markers,
                               std::map<Location, unsigned> &Unused) {
  plan::Team Marked;
  for (const auto &[Where, Lanes] : Markers)
    for (const plan::Cut &Next : program::cutsAt(Defined, Where))
      forEachStatement(Defined, [&](const Statement &Loop) {
        if (Loop.Id != Next.At || Next.IsAfter || Loop.Kind != Shape::Loop)
          return;
        Marked.Loops.insert(Loop.Id);
        Marked.Lanes = std::max(Marked.Lanes, Lanes);
        Unused.erase(Where);
      });
  return Marked;
}

static std::map<Location, unsigned>
teamMarkersOf(const std::deque<Source> &Sources, Decisions &Out) {
  std::map<Location, unsigned> Markers;
  for (const Source &File : Sources)
    Markers.insert(File.Read.TeamMarkers.begin(), File.Read.TeamMarkers.end());
  std::erase_if(Markers, [&](const auto &Marker) {
    auto [Where, Lanes] = Marker;
    if (Lanes == 0 || (plan::LeastLanes <= Lanes && Lanes <= plan::MostLanes))
      return false;
    Out.Errors.push_back({Where, Problem::Marker, "a team has 2 to 32 lanes",
                          "leave the number out, and ksplit chooses it"});
    return true;
  });
  return Markers;
}

std::vector<Selected> selectKernels(const std::deque<Source> &Sources,
                                    const Wishes &Asked, Decisions &Out) {
  warnIfStale(Sources, Out);
  std::set<Location> Cuts(Asked.Cuts.begin(), Asked.Cuts.end());
  std::map<Location, std::vector<std::string>> SortKeys;
  for (const Source &File : Sources) {
    Cuts.insert(File.Read.CutMarkers.begin(), File.Read.CutMarkers.end());
    SortKeys.insert(File.Read.SortKeys.begin(), File.Read.SortKeys.end());
  }

  std::vector<Selected> All;
  std::set<std::pair<Location, std::string>> Seen;
  std::set<Location> Unused = Cuts;
  const std::map<Location, unsigned> Teams = teamMarkersOf(Sources, Out);
  std::map<Location, unsigned> UnusedTeams = Teams;
  for (const Source &File : Sources) {
    Roster Listed = rosterOf(File);
    for (OtherKernel &Other : Listed.Others)
      if (Asked.Kernels.empty() && Seen.insert({{}, Other.MangledName}).second)
        Out.Others.push_back(std::move(Other));
    for (const auto &[Defined, Compiled] : Listed.Modelled) {
      if (!Seen.insert({Defined->Where, Defined->MangledName}).second)
        continue;
      Selected Choice{&File, Defined};
      std::set<plan::Cut> Own;
      for (const Location &Where : Cuts)
        for (plan::Cut &Marked : program::cutsAt(*Defined, Where)) {
          if (auto Keys = SortKeys.find(Where); Keys != SortKeys.end())
            Marked.sortBy({Keys->second});
          Own.insert(Marked);
          Unused.erase(Where);
        }
      Choice.MarkedTeam = markedTeamOf(*Defined, Teams, UnusedTeams);

      if (!Compiled ||
          !(matches(*Defined, Asked) || wasSplitBefore(File, *Defined)))
        continue;
      if (Asked.Kernels.empty() && Own.empty() &&
          isOfLibrary(File, *Defined, Asked.Root)) {
        Out.Others.push_back({Defined->Name, Defined->MangledName, *Compiled,
                              /*IsOfLibrary=*/true});
        continue;
      }
      Choice.Compiled = *Compiled;
      Choice.Marked.assign(Own.begin(), Own.end());
      Choice.Obstacle = findObstacle(Sources, *Defined, Asked);
      readLaunches(Sources, Choice);
      if (Asked.Needs.BlockThreads)
        Choice.Launches.LargestBlock = Asked.Needs.BlockThreads;
      All.push_back(std::move(Choice));
    }
  }

  // A marker may be in a function that only another program calls.
  for (const Location &Where : Unused)
    (llvm::is_contained(Asked.Cuts, Where) ? Out.Errors : Out.Warnings)
        .push_back(
            {Where, Problem::Cut,
             "no statement that a kernel runs follows this cut in its "
             "function, "
             "outside macros",
             "put it before a statement of a kernel, or of a function that a "
             "kernel calls, and not in a file that their body includes"});
  for (const Location &Where : llvm::make_first_range(UnusedTeams))
    Out.Warnings.push_back(
        {Where, Problem::Team, "no loop that a kernel runs follows this marker",
         "put it just before a 'for' of a kernel, or of a function that a "
         "kernel calls"});
  if (All.empty() && !Asked.Kernels.empty())
    Out.Errors.push_back({{},
                          Problem::Kernel,
                          "no kernel matches --kernel, or 'kernels' in .ksplit",
                          "`ksplit report` lists the kernels"});
  return All;
}

} // namespace ksplit::search
