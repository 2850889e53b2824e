#include "emit/Probe.h"
#include "emit/Edits.h"
#include "emit/Stages.h"
#include "emit/Wrapper.h"
#include "support/RuntimeNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {

static llvm::Expected<Probe> print(const SplitKernel &Source, bool IsDraft) {
  std::set<std::string> Taken;
  Names Spellings(*Source.Analysis, *Source.Program, Taken);
  std::vector<std::string> Stages = Spellings.stages();
  Writer Out;
  if (IsDraft)
    Out.markOrigins();
  if (llvm::Error Conflict = withMacros(Source, Out, [&] {
        printStages(Source, Spellings, Out);
        if (!IsDraft || Spellings.Fallback.empty())
          return;
        printFallback(Source, Spellings, Out);
        Stages.push_back(Spellings.Fallback);
      }))
    return Conflict;
  std::vector<std::string> Arguments;
  for (const model::TemplateParameter &Declared :
       Source.kernel().TemplateParameters)
    // An empty pack has none.
    if (!Declared.Argument.empty())
      Arguments.push_back(Declared.Argument);
  return Probe{&Source.kernel(), Out.text(), anchorOf(Source),
               Source.kernel().TemplateParameters.empty()
                   ? ""
                   : "<" + llvm::join(Arguments, ", ") + ">",
               Stages};
}

llvm::Expected<Probe> makeProbe(const SplitKernel &Source) {
  return print(Source, /*IsDraft=*/false);
}

llvm::Expected<Probe> makeDraft(const SplitKernel &Source) {
  return print(Source, /*IsDraft=*/true);
}

std::string probeNamespace(size_t Index) {
  return "ksplit_probe_" + std::to_string(Index);
}

/// Only a launch of \p Instance has its template arguments.
static void instantiateAtLaunch(const model::Unit &Read,
                                const model::Kernel &Instance,
                                llvm::ArrayRef<std::string> Stages,
                                Edits &Out) {
  auto Launch =
      llvm::find_if(Read.Launches, [&](const model::LaunchSite &Each) {
        return Each.Kernels.contains(Instance.MangledName) &&
               Each.Form == model::LaunchForm::Direct && !Each.Obstacle;
      });
  if (Launch == Read.Launches.end())
    return;
  std::string Name = "ksplit_instantiate_" +
                     llvm::utohexstr(model::hashOfName(Instance.MangledName));
  Out.insertLines(
      Instance.Anchors.front(),
      inKernelScope(Instance, printInstantiator(Instance, Name, Stages)));
  const model::LaunchSite &Site = *Launch;
  const std::string &File = Site.Where.File;
  Out.replace(File, Site.Begin, Site.NameEnd, "::" + Instance.Scope + Name);
  // There may be blanks within the `<<<`.
  size_t Opened = Site.ConfigurationOpen;
  for (int Count = 0; Count < 3; ++Count)
    Opened = Out.original(File).find('<', Opened) + 1;
  Out.replace(File, Site.ConfigurationOpen, Opened, "(" + inRuntime("launch("));
  Out.replace(File, Site.ConfigurationEnd, Site.ArgumentsBegin,
              Site.HasArguments ? "), " : ")");
}

static llvm::Expected<FileContents> insert(const std::string &Source,
                                           const model::Unit &Read,
                                           llvm::ArrayRef<const Probe *> Probes,
                                           Edits &Out) {
  Out.include(Source, installedPath("share/ksplit/runtime/ksplit.cuh"));
  std::string Uses = "\nconst void *ksplit_probes[] = {\n";
  llvm::MapVector<const model::Kernel *, std::vector<std::string>> Unnamed;
  for (auto [Index, Draft] : llvm::enumerate(Probes)) {
    if (Draft->Kernel->isOfLibrary())
      Out.insertLines(Draft->At,
                      "#include \"" +
                          installedPath("share/ksplit/runtime/libraries/" +
                                        Draft->Kernel->Runs->Description) +
                          "\"\n");
    Out.insertLines(
        Draft->At,
        inKernelScope(*Draft->Kernel, "namespace " + probeNamespace(Index) +
                                          " {\n" + Draft->Code + "}\n"));
    for (const std::string &Stage : Draft->Stages) {
      std::string Name =
          "::" + Draft->Kernel->Scope + probeNamespace(Index) + "::" + Stage;
      if (Draft->Kernel->HasOwnWrapper)
        Unnamed[Draft->Kernel].push_back(Name);
      else
        Uses += "(const void *)" + Name + Draft->Arguments + ",\n";
    }
  }
  for (const auto &[Instance, Stages] : Unnamed)
    instantiateAtLaunch(Read, *Instance, Stages, Out);
  Out.insert(Source, Out.original(Source).size(), Uses + "nullptr};\n");
  return Out.apply();
}

/// Keeps the calls' types, so that the library makes no kernel for them.
static void leaveUncalled(const std::string &Source,
                          const model::Callable &Runs, Edits &Out) {
  for (const model::LibraryCall &Call : Runs.Calls) {
    if (Call.Obstacle)
      continue;
    Out.include(Source, installedPath("share/ksplit/uncalled.h"));
    Out.route(Call, "KSPLIT_UNCALLED");
  }
}

llvm::Expected<FileContents>
insertProbes(const std::string &Source, const model::Unit &Read,
             llvm::ArrayRef<const Probe *> Probes) {
  Edits Out(Read.Sources);
  for (const auto &Listed : Read.Kernels) {
    if (Listed->isOfLibrary()) {
      leaveUncalled(Source, *Listed->Runs, Out);
      continue;
    }
    const model::Kernel *Defined = &Listed->launched();
    if (Defined->Anchors.empty() ||
        !Read.Sources.contains(Defined->Anchors.front().File))
      continue;
    const std::string &File = Defined->Anchors.front().File;
    unsigned End = Defined->BodyOffset + Defined->BodyLength;
    Out.replace(File, Defined->BodyOffset, Defined->BodyOffset + 1,
                "{ if (false) {");
    Out.replace(File, End - 1, End, "} }");
  }
  return insert(Source, Read, Probes, Out);
}

llvm::Expected<FileContents>
insertDrafts(const std::string &Source, const model::Unit &Read,
             llvm::ArrayRef<const Probe *> Drafts) {
  Edits Out(Read.Sources);
  for (const model::Expansion &Macro : Read.Expanded)
    Out.replace(Macro.File, Macro.Begin, Macro.End, Macro.Text);
  return insert(Source, Read, Drafts, Out);
}

} // namespace ksplit::emit
