#include "driver/Verification.h"
#include "emit/Probe.h"
#include "frontend/parse/Parse.h"
#include "frontend/verify/Verify.h"
#include "model/Excerpt.h"
#include "model/Linking.h"
#include "rewrite/Undo.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include <mutex>

namespace ksplit::driver {
using frontend::Mismatch;
using model::Kernel;

namespace {

using Mismatches = std::map<const Kernel *, std::vector<Mismatch>>;

bool compiles(const Source &In, const emit::SplitKernel &Split) {
  unsigned Architecture = 0;
  llvm::StringRef(In.Nvcc.settings().VirtualArchitecture)
      .consumeInteger(10, Architecture);
  return Architecture * 10 == Split.Architecture &&
         In.Read.find(Split.kernel());
}

std::string questionOf(const emit::Probe &Draft) {
  std::string Others;
  for (const auto &Copied : Draft.Kernel->Excerpts)
    for (const model::Entity &Reached : Copied->Meaning)
      Others += std::to_string(Reached.Hash) + " " + Reached.LinkName + " ";
  return "verify " + Others + llvm::join(Draft.Kernel->Functions, " ") +
         Draft.At.File + std::to_string(Draft.At.Offset) + Draft.Arguments +
         Draft.Code;
}

/// One parse, for all of \p Splits that \p In compiles.
llvm::Expected<Mismatches> verifyIn(const Source &In,
                                    llvm::ArrayRef<emit::SplitKernel> Splits) {
  // The instances of a template stand together, behind the callees of all.
  std::map<std::pair<Location, std::string>, std::vector<emit::SplitKernel>>
      Families;
  for (const emit::SplitKernel &Split : Splits)
    Families[familyOf(Split.kernel())].push_back(Split);
  std::deque<emit::Probe> Probes;
  std::vector<const emit::Probe *> Unverified;
  std::vector<frontend::Draft> Drafts;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Questions;
  for (emit::SplitKernel Split : Splits) {
    if (!compiles(In, Split))
      continue;
    if (Split.kernel().Runs)
      Split.End = &In.Read.find(Split.kernel())->Anchors.front();
    emit::Probe &Draft = Probes.emplace_back();
    if (llvm::Error Failure = emit::makeDraft(Split).moveInto(Draft))
      return Failure;
    if (!Split.End)
      Draft.At = emit::anchorOf(Families[familyOf(Split.kernel())]);
    if (std::string Question = questionOf(Draft);
        In.Nvcc.recall(Question) || !Questions.insert(Question))
      continue;
    Unverified.push_back(&Draft);
    Drafts.push_back({Draft.Kernel, emit::probeNamespace(Drafts.size()),
                      Draft.Stages.size(),
                      !Split.Program->edits().Tables.empty(),
                      !Split.Program->edits().Excerpts.empty()});
  }
  Mismatches Faulty;
  if (Drafts.empty())
    return Faulty;
  if (hasPassed(In.Nvcc.compilation().Until))
    return failForTime();
  logDetail("verifying the stages in " + In.path());
  auto Texts = emit::insertDrafts(In.path(), In.Read, Unverified);
  if (!Texts)
    return Texts.takeError();
  Texts->insert(In.Read.Sources.begin(), In.Read.Sources.end());
  auto Results = frontend::verify(In.Nvcc.compilation(), In.Nvcc.settings(),
                                  *Texts, Drafts);
  if (!Results)
    return Results.takeError();
  // nvcc may have been stopped before it could show its macros.
  if (hasPassed(In.Nvcc.compilation().Until))
    return failForTime();
  for (auto [Draft, Question, Faults] :
       llvm::zip(Unverified, Questions, *Results)) {
    if (Faults.empty()) {
      In.Nvcc.remember(Question, "verified");
      continue;
    }
    logDetail(describe(Faults.front().Cause.Where) + ": " +
              Faults.front().Cause.Message + "\n" + Draft->Code);
    llvm::append_range(Faulty[Draft->Kernel], Faults);
  }
  return Faulty;
}

llvm::Expected<Mismatches> verifyAll(const std::deque<Source> &Sources,
                                     llvm::ArrayRef<emit::SplitKernel> Splits,
                                     unsigned Jobs) {
  std::vector<Mismatches> BySource(Sources.size());
  std::mutex Lock;
  llvm::Error Failures = llvm::Error::success();
  withProgress("files verified", Sources.size(), Jobs, [&](size_t Index) {
    llvm::Error Failure =
        verifyIn(Sources[Index], Splits).moveInto(BySource[Index]);
    std::scoped_lock Hold(Lock);
    Failures = llvm::joinErrors(std::move(Failures), std::move(Failure));
  });
  if (Failures)
    return Failures;
  Mismatches All;
  for (const Mismatches &Some : BySource)
    for (const auto &[In, Faults] : Some)
      llvm::append_range(All[In], Faults);
  return All;
}

/// A callee's arguments are its caller's text.
bool holdsTextOf(const model::Statement &Body, unsigned Function) {
  return !Body.IsParameter &&
         (Body.From.Function == Function ||
          llvm::any_of(Body.Children, [&](const model::Statement &Child) {
            return holdsTextOf(Child, Function);
          }));
}

/// \p Faulty with no expansion of the callees that \p Faults are in. If they
/// are all in its own text, it is not split at all. The small edits go first.
std::shared_ptr<const Kernel> withObstacles(const Kernel &Faulty,
                                            llvm::ArrayRef<Mismatch> Faults) {
  auto Limited = std::make_shared<Kernel>(Faulty);
  if (const Mismatch *Fault =
          llvm::find_if(Faults, std::mem_fn(&Mismatch::HasTables));
      Fault != Faults.end()) {
    for (model::Table &Local : Limited->Tables)
      Local.Obstacle = Fault->Cause;
    return Limited;
  }
  if (const Mismatch *Fault =
          llvm::find_if(Faults, std::mem_fn(&Mismatch::HasExcerpts));
      Fault != Faults.end()) {
    for (auto &Copied : Limited->Excerpts) {
      auto Refused = std::make_shared<model::Excerpt>(*Copied);
      Refused->Obstacle = Copied->Obstacle.value_or(Fault->Cause);
      Copied = std::move(Refused);
    }
    return Limited;
  }
  bool IsInCallee = false;
  for (const Mismatch &Fault : Faults)
    for (model::Call &Site : Limited->Calls)
      if (Fault.Function != 0 && !Site.Obstacle && !Site.IsConditional &&
          !Site.IsAlwaysExpanded && holdsTextOf(Site.Body, Fault.Function)) {
        Site.Obstacle = Fault.Cause;
        IsInCallee = true;
      }
  if (!IsInCallee)
    Limited->Obstacle = Faults.front().Cause;
  return Limited;
}

/// Changes the kernels of \p In that have \p Faults. Returns whether any did.
llvm::Expected<bool> mend(Source &In, const Mismatches &Faults,
                          const std::set<const Kernel *> &Selected) {
  frontend::NamesByKernel Qualified;
  bool HasChanged = false;
  for (std::shared_ptr<const Kernel> &Defined : In.Read.Kernels) {
    auto Own = Faults.find(Defined.get());
    if (Own == Faults.end())
      continue;
    std::set<std::string> Names = Defined->Qualified;
    for (const Mismatch &Fault : Own->second)
      llvm::set_union(Names, Fault.Names);
    if (Names != Defined->Qualified) {
      Qualified[Defined->MangledName] = std::move(Names);
    } else if (auto Limited = withObstacles(*Defined, Own->second);
               !Limited->Obstacle || Selected.contains(Defined.get())) {
      // Of a kernel with no split, nvcc's own reason stands.
      Defined = std::move(Limited);
      HasChanged = true;
    }
  }
  if (Qualified.empty())
    return HasChanged;
  auto Again =
      frontend::parse(In.Nvcc.compilation(), In.Nvcc.settings(), rewrite::undo,
                      llvm::vfs::createPhysicalFileSystem(), Qualified);
  if (!Again)
    return Again.takeError();
  if (Again->Sources != In.Read.Sources ||
      Again->Kernels.size() != In.Read.Kernels.size())
    return fail({{In.path()},
                 Problem::File,
                 "it or a header changed while ksplit ran",
                 "run ksplit again"});
  for (auto [Old, New] : llvm::zip(In.Read.Kernels, Again->Kernels))
    if (Qualified.contains(Old->MangledName))
      Old = New;
  return true;
}

} // namespace

llvm::Expected<search::Decisions> decideVerified(std::deque<Source> &Sources,
                                                 const search::Wishes &Asked,
                                                 const plan::PlanFile &Stored,
                                                 bool OffersOthers) {
  while (true) {
    auto Decided = search::decide(Sources, Asked, Stored);
    if (!Decided)
      return Decided;
    std::vector<emit::SplitKernel> Splits;
    std::set<const Kernel *> Selected;
    for (const search::Decision &Verdict : Decided->Kernels) {
      size_t Before = Splits.size();
      if (Verdict.Splits || (Verdict.Best && OffersOthers))
        Splits.push_back(Verdict.split());
      if (Asked.Tunes || OffersOthers)
        for (const search::Candidate &Other : Verdict.Contenders)
          Splits.push_back(Verdict.split(Other));
      if (Splits.size() != Before)
        Selected.insert(&Verdict.kernel());
      else if (Verdict.Rejected)
        Splits.push_back(Verdict.split(*Verdict.Rejected));
      if (Verdict.RejectedCopy)
        Splits.push_back(Verdict.split(*Verdict.RejectedCopy));
    }
    auto Faults = verifyAll(Sources, Splits, Asked.Jobs);
    if (!Faults)
      return Faults.takeError();
    bool HasChanged = false;
    std::vector<model::Unit *> Linked;
    for (Source &File : Sources) {
      llvm::Expected<bool> IsMended = mend(File, *Faults, Selected);
      if (!IsMended)
        return IsMended.takeError();
      HasChanged |= *IsMended;
      if (!File.Linked.empty())
        Linked.push_back(&File.Read);
    }
    if (!HasChanged)
      return Decided;
    model::link(Linked);
  }
}

llvm::Error verifySplits(const std::deque<Source> &Sources,
                         llvm::ArrayRef<emit::SplitKernel> Splits,
                         unsigned Jobs) {
  auto Faults = verifyAll(Sources, Splits, Jobs);
  if (!Faults)
    return Faults.takeError();
  for (const emit::SplitKernel &Split : Splits)
    if (auto Own = Faults->find(&Split.kernel()); Own != Faults->end())
      return fail(Own->second.front().Cause);
  return llvm::Error::success();
}

} // namespace ksplit::driver
