#include "rewrite/LaunchSites.h"
#include "support/RuntimeNames.h"

namespace ksplit::rewrite {
using namespace model;

namespace {

/// \p Text after its first three \p Bracket, which may have blanks between
/// them.
llvm::StringRef afterBrackets(llvm::StringRef Text, char Bracket) {
  for (int Count = 0; Count < 3; ++Count)
    Text = Text.split(Bracket).second;
  return Text;
}

/// What starts a new line under the code at \p Offset. None if that does not
/// start its own line, or if a macro's definition goes on there.
std::optional<std::string> newLineUnder(llvm::StringRef Text, unsigned Offset) {
  llvm::StringRef Before = Text.take_front(Offset).rtrim(" \t");
  if (!Before.ends_with("\n") || Before.rtrim().ends_with("\\"))
    return std::nullopt;
  return "\n" + Text.slice(Before.size(), Offset).str();
}

void rewriteDirect(const LaunchSite &Site, const Kernel &Launched,
                   const std::string &Name, emit::Edits &Out) {
  const std::string &File = Site.Where.File;
  std::string Separator = Site.HasArguments ? ", " : "";
  llvm::StringRef Text = Out.original(File);
  llvm::StringRef Configuration = afterBrackets(
      Text.slice(Site.ConfigurationOpen, Site.ConfigurationEnd), '<');
  if (!Site.NeedsOrder) {
    llvm::StringRef Gap = afterBrackets(
        Text.slice(Site.ConfigurationEnd, Site.ArgumentsBegin - 1), '>');
    Out.replace(File, Site.Begin, Site.NameEnd, Name);
    Out.replace(File, Site.ConfigurationOpen,
                Site.ConfigurationEnd - Configuration.size(),
                "(" + inRuntime("launch("));
    Out.replace(File, Site.ConfigurationEnd, Site.ArgumentsBegin,
                ")" + Gap.str() + Separator);
    return;
  }
  // As in a launch, the configuration is evaluated before the arguments.
  std::set<std::string> Taken;
  std::string Launch = freshName(Launched, "configuration", Taken);
  std::optional<std::string> NewLine = newLineUnder(Text, Site.Begin);
  Out.replace(File, Site.Begin, Site.NameEnd,
              "[&](const " + inRuntime("Launch &") + Launch + ") {" +
                  (NewLine ? *NewLine + "  " : " ") + Name);
  Out.replace(File, Site.ConfigurationOpen, Site.ArgumentsBegin,
              "(" + Launch + Separator);
  Out.replace(File, Site.End - 1, Site.End,
              ");" + NewLine.value_or(" ") + "}(" + inRuntime("launch(") +
                  Configuration.str() + "))");
}

void rewriteLaunch(const LaunchSite &Site, const emit::Family &Group,
                   emit::Edits &Out) {
  const Kernel &Launched = Group.kernel();
  const std::string &File = Site.Where.File;
  llvm::StringRef Text = Out.original(File);
  std::string Name = Site.SeesKernel ? Text.slice(Site.Begin, Site.NameEnd)
                                           .drop_back(Launched.Name.size())
                                           .str()
                                     : "::" + Launched.Scope;
  Name += Group.Wrapper;
  if (Site.Form == LaunchForm::Direct)
    return rewriteDirect(Site, Launched, Name, Out);
  Name += Text.slice(Site.NameEnd, Site.End);
  if (Site.Form == LaunchForm::InMacro)
    Out.replace(File, Site.Begin, Site.End,
                runtimeMacro("THROUGH(") + Name + ")");
  else
    Out.replace(
        File, Site.ConfigurationOpen, Site.ArgumentsBegin,
        inRuntime("launchKernel") +
            Text.drop_front(Site.ConfigurationOpen + strlen("cudaLaunchKernel"))
                .take_while(llvm::isAlpha)
                .str() +
            "((&" + Name + "), ");
}

/// A site as all the source files see it.
struct SharedSite {
  LaunchSite Site;
  std::vector<Anchor> Declarations;
  bool ReachesOthers = false;
  bool LacksTemplate = false;
  bool LacksDefault = false;
};

std::map<Location, SharedSite> sitesOf(llvm::ArrayRef<const Unit *> Units,
                                       const Kernel &Defined) {
  std::set<std::string> Members;
  for (const Unit *Read : Units)
    for (const auto &Instance : Read->Kernels)
      if (familyOf(Instance->launched()) == familyOf(Defined))
        Members.insert(Instance->MangledName);

  std::map<Location, SharedSite> Sites;
  std::set<Location> OfOthers;
  for (const Unit *Read : Units) {
    bool SeesDefinition =
        llvm::any_of(Read->Kernels, [&](const auto &Instance) {
          return Instance->launched().Where == Defined.Where;
        });
    auto IsMember = [&](const std::string &Name) {
      // Another file's static kernel may have the same mangled name.
      return Members.contains(Name) &&
             (SeesDefinition ||
              llvm::none_of(Read->Kernels, [&](const auto &Defined) {
                return Defined->MangledName == Name;
              }));
    };
    for (const LaunchSite &Site : Read->Launches) {
      if (!llvm::all_of(Site.Kernels, IsMember))
        OfOthers.insert(Site.Where);
      if (llvm::none_of(Site.Kernels, IsMember))
        continue;
      SharedSite &Shared =
          Sites.try_emplace(Site.Where, SharedSite{Site}).first->second;
      Shared.LacksTemplate |=
          !SeesDefinition && !Defined.TemplateParameters.empty();
      if (Site.Obstacle)
        Shared.Site.Obstacle = Site.Obstacle;
      for (auto [Default, Declared] : llvm::zip(
               llvm::reverse(Site.Defaults), llvm::reverse(Defined.Parameters)))
        Shared.LacksDefault |= Default.empty() || Default != Declared.Default;
      if (Site.Declaration)
        Shared.Declarations.push_back(*Site.Declaration);
    }
  }
  for (auto &[Where, Shared] : Sites)
    Shared.ReachesOthers = OfOthers.contains(Where);
  return Sites;
}

std::optional<Diagnostic> obstacleOf(const SharedSite &Shared,
                                     const emit::Family &Group,
                                     const std::string &Root) {
  const LaunchSite &Site = Shared.Site;
  if (Site.Obstacle)
    return Site.Obstacle;
  if (Shared.ReachesOthers)
    return Diagnostic{
        Site.Where, Problem::Launch,
        "this launch reaches several overloads, and runs the original",
        "give the overloads different names"};
  if (Shared.LacksTemplate)
    return Diagnostic{Site.Where, Problem::Launch,
                      "this launch does not see the template's definition, and "
                      "runs the original",
                      "include the definition"};
  if (Shared.LacksDefault)
    return Diagnostic{
        Site.Where, Problem::Launch,
        "this launch needs a default argument that is no constant "
        "or that the definition lacks, and runs the original",
        "write all the arguments out"};
  // A default is host code, which no seal covers.
  if (Group.IsSealed && Site.TakesDefault)
    return Diagnostic{Site.Where, Problem::Launch,
                      "this launch takes a default argument, an edit of which "
                      "the wrapper could not notice, so it runs the original",
                      "write all the arguments out"};
  if (!isWithin(Site.Where.File, Root) ||
      llvm::any_of(Shared.Declarations, [&](const Anchor &Place) {
        return !isWithin(Place.File, Root);
      }))
    return Diagnostic{Site.Where, Problem::Launch,
                      "this launch or its declaration is outside the root, and "
                      "runs the original",
                      "name a folder that holds it with --root"};
  return std::nullopt;
}

} // namespace

Redirection redirectLaunches(llvm::ArrayRef<const Unit *> Units,
                             const emit::Family &Group, const std::string &Root,
                             emit::Edits &Out) {
  const Kernel &Launched = Group.kernel();
  Redirection Result;
  std::map<Location, SharedSite> Sites = sitesOf(Units, Launched);
  for (const auto &[Where, Shared] : Sites) {
    if (std::optional<Diagnostic> Obstacle = obstacleOf(Shared, Group, Root)) {
      Result.Warnings.push_back(*Obstacle);
      continue;
    }
    rewriteLaunch(Shared.Site, Group, Out);
    llvm::append_range(Result.Declarations, Shared.Declarations);
  }
  for (const Unit *Read : Units)
    if (auto Names = Read->HostPassLaunches.find(Launched.Name);
        Names != Read->HostPassLaunches.end())
      for (const Location &Where : Names->second)
        Result.Warnings.push_back({Where, Problem::Launch,
                                   "an #if hides this launch from nvcc's "
                                   "device pass, so it runs the original",
                                   "move it out of the test of __CUDA_ARCH__"});
  if (Sites.empty())
    Result.Warnings.push_back({Launched.Where, Problem::Launch,
                               "no launch of '" + Launched.Name +
                                   "' was found, so nothing calls its wrapper",
                               "also name the files that launch it"});
  return Result;
}

} // namespace ksplit::rewrite
