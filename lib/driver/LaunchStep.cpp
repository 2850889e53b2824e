#include "driver/LaunchStep.h"
#include "driver/Copies.h"
#include "present/Report.h"
#include "rewrite/HandOver.h"
#include "search/StoredPlans.h"
#include "support/Archive.h"
#include "toolchain/Cache.h"

namespace ksplit::driver {

std::string LaunchStep::pack() const {
  ArchiveWriter Out;
  Out.all(Inputs, Tree, Messages);
  return toolchain::digest({Out.Bytes}) + " " + Out.Bytes;
}

std::optional<LaunchStep> LaunchStep::unpack(llvm::StringRef Bytes) {
  auto [Digest, Rest] = Bytes.split(' ');
  if (Digest != toolchain::digest({Rest.str()}))
    return std::nullopt;
  LaunchStep Step;
  ArchiveReader(Rest).all(Step.Inputs, Step.Tree, Step.Messages);
  return Step;
}

bool followsPlanAlone(const Options &Invocation, const plan::PlanFile &Stored) {
  const search::Wishes &Asked = Invocation.Asked;
  bool AsksForMore = Asked.Force || !Asked.Kernels.empty() ||
                     !Asked.Cuts.empty() || !Asked.Assumed.empty() ||
                     Asked.Needs.MostRegisters || Asked.Needs.SliceBlocks ||
                     Asked.Needs.SliceIterations;
  return !Invocation.LaunchStepFile.empty() && !Stored.Plans.empty() &&
         !AsksForMore;
}

bool isWhollyTuned(const search::Source &File, const plan::PlanFile &Stored,
                   const std::string &Root) {
  const model::Unit &Read = File.Read;
  if (!Read.CutMarkers.empty() || !Read.TeamMarkers.empty() ||
      !Read.Errors.empty() || !Read.Exports.empty())
    return false;
  auto IsNamed = [&](const auto &Defined) {
    return llvm::any_of(Stored.Plans, [&](const plan::StoredPlan &Entry) {
      return Entry.Kernel == Defined->DisplayName;
    });
  };
  return llvm::all_of(Read.Kernels, [&](const auto &Defined) {
    if (!IsNamed(Defined))
      return true;
    // Only ptxas shows which of a library's kernels are compiled.
    if (!Defined->Imports.empty() || Defined->isOfLibrary())
      return false;
    search::Subject Kernel(search::Selected{&File, Defined, {32}});
    plan::StoredPlan Now = search::entryFor(Kernel, Root);
    const plan::StoredPlan *Entry = Stored.find(Now);
    return Entry && Entry->Fingerprint == Now.Fingerprint &&
           (Entry->Measured || Entry->keepsOriginal());
  });
}

std::set<std::string> plannedNames(const plan::PlanFile &Stored) {
  std::set<std::string> Names;
  for (const plan::StoredPlan &Entry : Stored.Plans) {
    llvm::StringRef Name = llvm::StringRef(Entry.Kernel).split('<').first;
    if (!Entry.keepsOriginal())
      Names.emplace(Name.substr(Name.rfind(':') + 1));
  }
  return Names;
}

void adaptToLauncher(Planned &Plans) {
  search::Decisions &Outcome = Plans.Outcome;
  llvm::append_range(Outcome.Warnings, std::exchange(Outcome.Errors, {}));
  std::erase_if(Outcome.Warnings, [](const Diagnostic &Message) {
    return Message.Kind == Problem::Link;
  });
  for (const search::Decision &Verdict : Outcome.Kernels) {
    const model::Kernel &Own = Verdict.kernel();
    if (Own.Imports.empty() || !Own.Obstacle)
      continue;
    for (Diagnostic &Message : Outcome.Warnings)
      if (Message.Kind == Problem::Stale &&
          Message.Message.starts_with("'" + Own.DisplayName + "'"))
        Message = {Message.Where, Problem::Unfollowed,
                   "'" + Own.DisplayName +
                       "' calls into a file that this compilation does not "
                       "have, so its plan is not followed",
                   "use `ksplit split` or the CMake package, which read all "
                   "files together"};
  }
}

void excuseUnlaunched(llvm::ArrayRef<emit::SplitKernel> Splits,
                      std::vector<Diagnostic> &Warnings) {
  std::erase_if(Warnings, [&](const Diagnostic &Message) {
    return Message.Kind == Problem::Launch &&
           llvm::any_of(Splits, [&](const emit::SplitKernel &Split) {
             return Split.kernel().Where == Message.Where &&
                    rewrite::takesHandOver(Split.kernel());
           });
  });
}

static llvm::Error writeLaunchStep(const Planned &Plans,
                                   const Options &Invocation) {
  auto Changes =
      rewriteSources(Plans, Invocation, chosenSplits(Plans), emit::Form::Plain);
  if (!Changes)
    return Changes.takeError();
  const std::string &Root = Invocation.Asked.Root;
  LaunchStep Step;
  FileTree Copies;
  for (const search::Source &File : Plans.Sources) {
    Step.Inputs.insert(File.Inputs.begin(), File.Inputs.end());
    if (!Changes->contains(File.path()))
      continue;
    FileTree Own =
        withChanges(filesOf(Plans, File.Nvcc.compilation()), *Changes, Root);
    Copies.Files.merge(Own.Files);
    Copies.Links.merge(Own.Links);
  }
  if (!Copies.Files.empty())
    if (llvm::Error Failure =
            toolchain::keepTree(Copies, Root).moveInto(Step.Tree))
      return Failure;
  return writeFile(Invocation.LaunchStepFile, Step.pack());
}

int runLaunchStep(const Options &Invocation) {
  auto Plans = planKernels(Invocation);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->MustStop)
    return StoppedByWarning;
  if (!(*Plans)->Unread.empty())
    return Failed;
  if (llvm::Error Failure = writeLaunchStep(**Plans, Invocation)) {
    Diagnostic Why = toDiagnostic(std::move(Failure));
    failWith(fail(Why));
    return Why.Kind == Problem::Warning ? StoppedByWarning : int(Failed);
  }
  if (!Invocation.IsQuiet)
    present::printSummary(llvm::errs(), (*Plans)->Outcome, /*OfAll=*/false);
  return Done;
}

} // namespace ksplit::driver
