#include "search/cost/Trials.h"
#include "search/cost/Probes.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {

static void logCandidate(const Decision &Verdict, const Candidate &Tried,
                         llvm::ArrayRef<toolchain::Figures> Guessed) {
  const CostModel &Model = Verdict.model();
  std::string Text = llvm::formatv(
      "{0}: predicted {1:F2}x on {2:F0} clocks, {3} B of code and a guess of "
      "{4:F0} B of memory",
      Verdict.kernel().DisplayName, Model.originalClocks() / Tried.Clocks,
      Model.originalClocks(), Model.measured().CodeBytes,
      Model.whole().MemoryBytes);
  for (auto [Stage, Estimate, Guess] :
       llvm::zip(Tried.Program->stages(), Tried.Stages, Guessed)) {
    const auto &[Variant, Work, Runs, Compiled] = Estimate;
    Text += llvm::formatv(
        "\n  variant {0}, line {1}, {2} outputs: {3} registers (guessed {4}), "
        "{5} B spilled, {6} B saved, {7:F0} instructions in {8} B, a guess of "
        "{9:F0} B of memory, {10:F0} clocks",
        Variant + 1, Stage->From.Line, Stage->OutputLines.size(),
        Compiled.Registers, Guess.Registers, Compiled.SpillStoreBytes,
        Stage->SavedBytes, Work.Cost.Instructions, Compiled.CodeBytes,
        Work.MemoryBytes, Model.clocks(Work, Compiled));
  }
  logDetail(Text);
}

/// Returns whether it compiled.
static bool takeFigures(Decision &Verdict, const ProbeJob &Probe,
                        Candidate &Tried) {
  if (Probe.Compiled.empty() && Probe.Error.empty()) {
    Verdict.Reason = TimeRanOut;
    return false;
  }
  if (Probe.Compiled.empty()) {
    if (!Verdict.Refusal)
      Verdict.Refusal = {Verdict.kernel().Where, Problem::Stage,
                         "its stages do not compile: " + Probe.Error,
                         "move the cut; --verbose shows the code"};
    if (!Verdict.Rejected)
      Verdict.Rejected = Tried;
    return false;
  }
  std::vector<toolchain::Figures> Guessed = Tried.figures();
  for (auto [Stage, Compiled] : llvm::zip_equal(Tried.Stages, Probe.Compiled))
    Stage.Compiled = Compiled;
  Tried.predict(Verdict.model());
  logCandidate(Verdict, Tried, Guessed);
  return true;
}

llvm::Error compileAll(std::vector<Trial> &Trials, unsigned Jobs) {
  std::vector<ProbeJob> Probes;
  for (auto &[Verdict, Candidates] : Trials)
    llvm::erase_if(Candidates, [&](const Candidate &Tried) {
      auto Code = emit::makeProbe(Verdict->split(Tried));
      if (Code)
        Probes.push_back({Verdict->Kernel->In, std::move(*Code)});
      else if (Diagnostic Why = toDiagnostic(Code.takeError());
               !Verdict->Refusal)
        Verdict->Refusal = Why;
      return !Code;
    });
  if (llvm::Error Failure = runProbes(Probes, Jobs))
    return Failure;
  auto Probe = Probes.begin();
  for (auto &[Verdict, Candidates] : Trials) {
    for (Candidate &Tried : std::exchange(Candidates, {}))
      if (takeFigures(*Verdict, *Probe++, Tried))
        Candidates.push_back(std::move(Tried));
    std::ranges::sort(Candidates, isBetter);
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<TrialFailure>>
compileAside(std::vector<Trial> &Trials, unsigned Jobs) {
  std::vector<TrialFailure> Aside(Trials.size());
  auto Exchange = [&] {
    for (auto [Next, Kept] : llvm::zip_equal(Trials, Aside)) {
      std::swap(Next.For->Refusal, Kept.Refusal);
      std::swap(Next.For->Rejected, Kept.Rejected);
    }
  };
  Exchange();
  llvm::Error Failure = compileAll(Trials, Jobs);
  Exchange();
  if (Failure)
    return Failure;
  return Aside;
}

} // namespace ksplit::search
