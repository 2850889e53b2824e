#include "emit/Tree.h"
#include "emit/Edits.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ksplit::emit {
using namespace model;

namespace {

using UnitMap = std::map<std::string, const Unit *>;

void rewriteLaunch(const LaunchSite &Site, const Family &Group, Edits &Out) {
  const Kernel &Kernel = Group.kernel();
  const std::string &File = Site.Where.File;
  std::string Separator = Site.HasArguments ? ", " : "";
  llvm::StringRef Text = Out.original(File);
  std::string Name = Site.SeesKernel ? Text.slice(Site.Begin, Site.NameEnd)
                                           .drop_back(Kernel.Name.size())
                                           .str()
                                     : "::" + Kernel.Scope;
  Name += Group.Wrapper;
  if (!Site.NeedsOrder) {
    Out.replace(File, Site.Begin, Site.NameEnd, Name);
    Out.replace(File, Site.ConfigurationOpen, Site.ConfigurationBegin,
                "(ksplit::launch(");
    Out.replace(File, Site.ConfigurationEnd, Site.ArgumentsBegin,
                ")" + Separator);
    return;
  }
  // As in a launch, the configuration is evaluated before the arguments.
  std::set<std::string> Taken;
  std::string Launch = freshName(Kernel, "configuration", Taken);
  Out.replace(File, Site.Begin, Site.NameEnd,
              "[&](const ksplit::Launch &" + Launch + ") { " + Name);
  Out.replace(File, Site.ConfigurationOpen, Site.ArgumentsBegin,
              "(" + Launch + Separator);
  Out.replace(
      File, Site.End - 1, Site.End,
      "); }(ksplit::launch(" +
          Text.slice(Site.ConfigurationBegin, Site.ConfigurationEnd).str() +
          "))");
}

/// A site as all the source files see it.
struct SharedSite {
  LaunchSite Site;
  bool ReachesOthers = false;
  bool LacksTemplate = false;
};

std::map<Location, SharedSite> sitesOf(const UnitMap &Units,
                                       const Kernel &Defined) {
  std::set<std::string> Members;
  for (const auto &[Source, Read] : Units)
    for (const auto &Each : Read->Kernels)
      if (Each->Where == Defined.Where)
        Members.insert(Each->MangledName);

  std::map<Location, SharedSite> Sites;
  std::set<Location> OfOthers;
  for (const auto &[Source, Read] : Units) {
    bool SeesDefinition = llvm::any_of(Read->Kernels, [&](const auto &Each) {
      return Each->Where == Defined.Where;
    });
    auto IsMember = [&](const std::string &Name) {
      // Another file's static kernel may have the same mangled name.
      return Members.contains(Name) &&
             (SeesDefinition ||
              llvm::none_of(Read->Kernels, [&](const auto &Each) {
                return Each->MangledName == Name;
              }));
    };
    for (const LaunchSite &Site : Read->Launches) {
      if (!llvm::all_of(Site.Kernels, IsMember))
        OfOthers.insert(Site.Where);
      if (llvm::any_of(Site.Kernels, IsMember))
        Sites.try_emplace(Site.Where, SharedSite{Site})
            .first->second.LacksTemplate |=
            !SeesDefinition && !Defined.TemplateParameters.empty();
    }
  }
  for (auto &[Where, Shared] : Sites)
    Shared.ReachesOthers = OfOthers.contains(Where);
  return Sites;
}

std::optional<Diagnostic> obstacleOf(const SharedSite &Shared,
                                     const std::string &Root) {
  const LaunchSite &Site = Shared.Site;
  if (Site.Obstacle)
    return Site.Obstacle;
  if (Shared.ReachesOthers)
    return Diagnostic{
        Site.Where, "launch",
        "this launch reaches several overloads, and runs the original",
        "give the overloads different names"};
  if (Shared.LacksTemplate)
    return Diagnostic{Site.Where, "launch",
                      "this launch does not see the template's definition, and "
                      "runs the original",
                      "include the definition"};
  if (!isWithin(Site.Where.File, Root) ||
      (Site.Declaration && !isWithin(Site.Declaration->File, Root)))
    return Diagnostic{Site.Where, "launch",
                      "this launch or its declaration is outside the root, and "
                      "runs the original",
                      "name a folder that holds it with --root"};
  return std::nullopt;
}

llvm::Error rewriteFamily(const UnitMap &Units, const Family &Group,
                          const std::string &Root, Form Wanted,
                          std::set<std::string> &Taken, Edits &Out,
                          std::vector<Diagnostic> &Warnings) {
  const Kernel &Kernel = Group.kernel();
  const Anchor &At = anchorOf(Group.Splits);
  std::vector<Anchor> Declarations;
  std::map<Location, SharedSite> Sites = sitesOf(Units, Kernel);
  for (const auto &[Where, Shared] : Sites) {
    if (std::optional<Diagnostic> Obstacle = obstacleOf(Shared, Root)) {
      Warnings.push_back(*Obstacle);
      continue;
    }
    rewriteLaunch(Shared.Site, Group, Out);
    if (Shared.Site.Declaration)
      Declarations.push_back(*Shared.Site.Declaration);
  }
  if (Sites.empty())
    Warnings.push_back({Kernel.Where, "launch",
                        "no launch of '" + Kernel.Name +
                            "' was found, so nothing calls its wrapper",
                        "also name the files that launch it"});

  bool IsDeclared = llvm::any_of(Units, [&](const auto &Each) {
    return Each.second->Sources.contains(At.File) &&
           llvm::any_of(Declarations, [&](const Anchor &Earlier) {
             return Each.second->Sources.contains(Earlier.File);
           });
  });
  if (!IsDeclared && At.Offset != Kernel.Anchors.front().Offset) {
    Out.insertLines(Kernel.Anchors.front(),
                    inKernelScope(Kernel, printDeclarations(Group)));
    IsDeclared = true;
  }
  for (const Anchor &Each : Declarations)
    Out.insertLines(Each, printDeclarations(Group));
  auto Code = printDefinitions(Group, Wanted, !IsDeclared, Taken);
  if (!Code)
    return Code.takeError();
  Out.insertLines(At, inKernelScope(Kernel, *Code));
  return llvm::Error::success();
}

llvm::Error addRuntime(const std::string &Root, FileContents &Files) {
  std::string Installed = installedPath("share/ksplit/runtime");
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Installed, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    auto Content = readFile(Entry->path());
    if (!Content)
      return Content.takeError();
    Files[joinPath(joinPath(Root, RuntimeFolder),
                   llvm::sys::path::filename(Entry->path()))] = *Content;
  }
  return Failure ? llvm::createFileError(Installed, Failure)
                 : llvm::Error::success();
}

} // namespace

llvm::Expected<Rewrite> rewriteTree(const UnitMap &Units,
                                    llvm::ArrayRef<SplitKernel> Splits,
                                    const std::string &Root, Form Wanted) {
  Rewrite Result;
  if (Splits.empty())
    return Result;
  FileContents Sources;
  for (const auto &[Source, Read] : Units)
    Sources.insert(Read->Sources.begin(), Read->Sources.end());
  std::map<Location, Family> Families;
  for (const SplitKernel &Each : Splits)
    Families[Each.kernel().Where].Splits.push_back(Each);

  Edits Out(Sources);
  std::set<std::string> Taken;
  for (auto &[Where, Group] : Families) {
    Group.Wrapper =
        freshName(Group.kernel(), Group.kernel().Name + "_split", Taken);
    if (llvm::Error Failure = rewriteFamily(Units, Group, Root, Wanted, Taken,
                                            Out, Result.Warnings))
      return Failure;
  }

  // A source file includes the runtime for its headers too: by the time it
  // reaches them, it may have defined macros that the runtime cannot bear.
  std::vector<std::string> Changed = Out.files();
  std::set<std::string> Including(Changed.begin(), Changed.end());
  for (const auto &[Source, Read] : Units)
    if (isWithin(Source, Root) &&
        llvm::any_of(Changed, [&](const std::string &File) {
          return Read->Sources.contains(File);
        }))
      Including.insert(Source);
  std::string Header =
      joinPath(joinPath(Root, RuntimeFolder),
               Wanted == Form::Plain ? "ksplit.cuh" : "check.cuh");
  for (const std::string &File : Including)
    Out.include(File, relativePath(Header, parentPath(File)));

  auto Files = Out.apply();
  if (!Files)
    return Files.takeError();
  Result.Files = std::move(*Files);
  if (llvm::Error Failure = addRuntime(Root, Result.Files))
    return Failure;
  return Result;
}

} // namespace ksplit::emit
