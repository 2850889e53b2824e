#include "search/Assumed.h"
#include "plan/Constants.h"
#include "program/stages/Constants.h"
#include "search/cost/Trials.h"

namespace ksplit::search {

std::vector<plan::Constants> assumedOf(const Wishes &Asked,
                                       const Subject &Kernel) {
  std::vector<plan::Constants> Own;
  if (Asked.Assumed.empty() || Kernel.kernel().IsSkipped)
    return Own;
  auto Arguments = program::integerArgumentsOf(*Kernel.Analysis);
  Arguments.merge(program::alignmentsOf(*Kernel.Analysis));
  for (const plan::Constants &Values : Asked.Assumed)
    if (llvm::all_of(
            llvm::make_first_range(Values),
            [&](const std::string &Name) { return Arguments.contains(Name); }))
      Own.push_back(Values);
  return Own;
}

static llvm::Expected<Candidate>
candidateFor(const Decision &Verdict, llvm::ArrayRef<plan::Constants> Assumed) {
  const Subject &Kernel = *Verdict.Kernel;
  if (std::optional<Diagnostic> Hazard = Kernel.hazard())
    return fail(*Hazard);
  bool KeepsSplit = Verdict.Splits && !Verdict.Best->Plan.IsSelectedOnDevice &&
                    Verdict.Best->Plan.LeastThreads != plan::NeverWorthwhile;
  return makeReachable(
      Kernel,
      withConstants(KeepsSplit ? Verdict.Best->Plan : plan::Plan(), Assumed));
}

llvm::Error addAssumed(const Wishes &Asked, Decisions &Out) {
  std::set<plan::Constants> Unused(Asked.Assumed.begin(), Asked.Assumed.end());
  std::vector<Trial> Trials;
  auto Refuse = [&](const Decision &Verdict, Diagnostic Why) {
    Why.Where = Why.Where.File.empty() ? Verdict.kernel().Where : Why.Where;
    Why.Message = "--assume does not fit '" + Verdict.kernel().DisplayName +
                  "': " + Why.Message;
    Out.Errors.push_back(std::move(Why));
  };
  for (Decision &Verdict : Out.Kernels) {
    std::vector<plan::Constants> Assumed = assumedOf(Asked, *Verdict.Kernel);
    for (const plan::Constants &Values : Assumed)
      Unused.erase(Values);
    if (Assumed.empty())
      continue;
    auto Guessed = candidateFor(Verdict, Assumed);
    if (!Guessed) {
      Refuse(Verdict, toDiagnostic(Guessed.takeError()));
      continue;
    }
    for (const plan::Constants &Values : Assumed)
      if (llvm::none_of(Guessed->Plan.Variants, [&](const auto &Planned) {
            return Planned.Assumes.Constants == Values;
          }))
        Out.Warnings.push_back(
            {Verdict.kernel().Where, Problem::Unfollowed,
             "--assume '" + plan::describe(Values) +
                 "' gets no variant, as an earlier one takes its launches",
             "give the narrower one first"});
    if (!Asked.Tunes) {
      Verdict.Refusal.reset();
      Trials.push_back({&Verdict, {std::move(*Guessed)}});
    }
  }
  for (const plan::Constants &Values : Unused)
    Out.Errors.push_back(
        {{},
         Problem::Kernel,
         "no kernel has arguments that can be assumed as in '" +
             plan::describe(Values) + "'",
         "name integers that it reads and that are passed by value, or a "
         "struct's own public members, but no bit-field, union or volatile; "
         "of a pointer, only 'p % 16 == 0' can be assumed"});
  if (llvm::Error Failure = compileAll(Trials, Asked.Jobs))
    return Failure;
  for (auto &[Verdict, Candidates] : Trials) {
    if (Verdict->Refusal) {
      Refuse(*Verdict, *Verdict->Refusal);
      continue;
    }
    Verdict->Best = std::make_unique<Candidate>(std::move(Candidates.front()));
    Verdict->Contenders.clear();
    Verdict->Reason.clear();
    Verdict->Asked.Followed.reset();
    Verdict->Splits = Verdict->Asked.IsFromUser = true;
  }
  return llvm::Error::success();
}

} // namespace ksplit::search
