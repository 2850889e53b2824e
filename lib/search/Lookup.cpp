#include "search/Lookup.h"
#include "search/StoredPlans.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::search {

const plan::StoredPlan *findStored(const plan::PlanFile &Stored,
                                   const Wishes &Asked, const Decision &Made,
                                   Decisions &Out) {
  if (Stored.Plans.empty() || Asked.Tunes)
    return nullptr;
  plan::StoredPlan Now = entryFor(Made, Asked.Root);
  auto PassOver = [&](const char *Name, const std::string &Why,
                      const char *Remedy) {
    Out.Warnings.push_back({Made.kernel().Where, Name,
                            "'" + Now.Kernel + "' " + Why +
                                ", so its plan in " + displayPath(Stored.Path) +
                                " is not followed",
                            Remedy});
    return nullptr;
  };
  const plan::StoredPlan *Found = Stored.find(Now);
  if (!Found) {
    for (const plan::StoredPlan &Each : Stored.Plans)
      if (Each.File == Now.File && Each.Kernel == Now.Kernel)
        return PassOver("unfollowed",
                        "is built for " + Now.Architecture + " and not for " +
                            Each.Architecture,
                        "run `ksplit tune` on such a GPU too");
    return nullptr;
  }
  if (Asked.Force && Found->Shape.Schedule == plan::StoredSchedule::Original)
    return nullptr;
  if (!Made.Purposes.empty())
    return PassOver("unfollowed", "has limits to keep to",
                    "take out the limits or the entry");
  if (Found->Fingerprint.empty() && !Made.Marked.Cuts.empty())
    return PassOver("unfollowed", "has cuts of yours",
                    "take out the cuts or the entry");
  if (!Found->Fingerprint.empty() && Found->Fingerprint != Now.Fingerprint)
    return PassOver("stale", "or a callee has changed since it was tuned",
                    "run `ksplit tune` again");
  return Found;
}

static std::string withoutSpaces(std::string Name) {
  std::erase(Name, ' ');
  return Name;
}

static std::optional<std::string>
remedyIfStray(const std::string &Kernel, const std::set<std::string> &Known) {
  if (Known.contains(Kernel))
    return std::nullopt;
  if (!Kernel.ends_with('>'))
    return "`ksplit report` lists the kernels";
  for (const std::string &Name : Known)
    if (withoutSpaces(Name) == withoutSpaces(Kernel))
      return "write it as '" + Name + "'";
  // Another program may be the one that has this instance of a template.
  return std::nullopt;
}

void warnOfStrays(const plan::PlanFile &Stored,
                  const std::deque<Source> &Sources, const std::string &Root,
                  Decisions &Out) {
  std::map<std::string, std::set<std::string>> KernelsIn;
  for (const Source &Each : Sources)
    for (const auto &Kernel : Each.Read.Kernels)
      KernelsIn[Kernel->Where.File].insert(Kernel->DisplayName);
  for (const plan::StoredPlan &Each : Stored.Plans) {
    std::string File = canonicalPath(Each.File, Root);
    auto Read = KernelsIn.find(File);
    if (!llvm::sys::fs::exists(File))
      Out.Warnings.push_back({{Stored.Path},
                              "unfollowed",
                              "there is no file '" + Each.File + "'",
                              "an entry's file is named from --root"});
    else if (Read != KernelsIn.end())
      if (std::optional<std::string> Remedy =
              remedyIfStray(Each.Kernel, Read->second))
        Out.Warnings.push_back(
            {{Stored.Path},
             "unfollowed",
             "'" + Each.File + "' has no kernel '" + Each.Kernel + "'",
             *Remedy});
  }
}

} // namespace ksplit::search
