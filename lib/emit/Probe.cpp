#include "emit/Probe.h"
#include "emit/Edits.h"
#include "emit/Stages.h"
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
    Arguments.push_back(Declared.Argument);
  return Probe{&Source.kernel(), Out.text(), anchorOf(Source),
               Arguments.empty() ? "" : "<" + llvm::join(Arguments, ", ") + ">",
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

static llvm::Expected<FileContents> insert(const std::string &Source,
                                           llvm::ArrayRef<const Probe *> Probes,
                                           Edits &Out) {
  Out.include(Source, installedPath("share/ksplit/runtime/ksplit.cuh"));
  std::string Uses = "\nconst void *ksplit_probes[] = {\n";
  for (auto [Index, Draft] : llvm::enumerate(Probes)) {
    Out.insertLines(
        Draft->At,
        inKernelScope(*Draft->Kernel, "namespace " + probeNamespace(Index) +
                                          " {\n" + Draft->Code + "}\n"));
    for (const std::string &Stage : Draft->Stages)
      Uses += "(const void *)::" + Draft->Kernel->Scope +
              probeNamespace(Index) + "::" + Stage + Draft->Arguments + ",\n";
  }
  Out.insert(Source, Out.original(Source).size(), Uses + "nullptr};\n");
  return Out.apply();
}

llvm::Expected<FileContents>
insertProbes(const std::string &Source, const model::Unit &Read,
             llvm::ArrayRef<const Probe *> Probes) {
  Edits Out(Read.Sources);
  for (const auto &Defined : Read.Kernels) {
    if (Defined->Anchors.empty() ||
        !Read.Sources.contains(Defined->Anchors.front().File))
      continue;
    const std::string &File = Defined->Anchors.front().File;
    unsigned End = Defined->BodyOffset + Defined->BodyLength;
    Out.replace(File, Defined->BodyOffset, Defined->BodyOffset + 1,
                "{ if (false) {");
    Out.replace(File, End - 1, End, "} }");
  }
  return insert(Source, Probes, Out);
}

llvm::Expected<FileContents>
insertDrafts(const std::string &Source, const model::Unit &Read,
             llvm::ArrayRef<const Probe *> Drafts) {
  Edits Out(Read.Sources);
  return insert(Source, Drafts, Out);
}

} // namespace ksplit::emit
