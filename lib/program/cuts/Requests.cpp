#include "program/cuts/Requests.h"
#include "plan/StatementNames.h"
#include "program/cuts/Placement.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// Null if each cut with a count slices a loop that can be sliced.
const char *whyNoSlices(Facts &Analysis, llvm::ArrayRef<Cut> Cuts) {
  std::set<StatementId> Tops;
  std::set<unsigned> Counts;
  for (const Cut &Slice : Cuts) {
    if (Slice.Every == 0)
      continue;
    Tops.insert(Slice.IsAfter ? None : Slice.At);
    Counts.insert(Slice.Every);
  }
  if (Counts.size() > 1)
    return "all cuts of a variant take the same 'every'";
  auto IsSliced = [&](const Statement &Loop) {
    return Loop.Kind == Shape::Loop && !Loop.Children[2].Children.empty() &&
           Tops.contains(Loop.Children[2].Children.front().Id);
  };
  std::function<bool(const Statement &)> HoldsSlice =
      [&](const Statement &Next) {
        return IsSliced(Next) || llvm::any_of(Next.Children, HoldsSlice) ||
               (Next.Kind == Shape::Code &&
                llvm::any_of(Analysis.effectsOf(Next).Calls, [&](CallId Id) {
                  return HoldsSlice(Analysis.kernel().Calls[Id].Body);
                }));
      };
  size_t Loops = 0;
  bool CountsAlike = true;
  if (!Tops.empty())
    forEachStatement(Analysis.kernel(), [&](const Statement &Loop) {
      if (!IsSliced(Loop))
        return;
      ++Loops;
      CountsAlike &= (traitsOf(Analysis.flowOf(Loop)) & Collective) == 0 ||
                     !HoldsSlice(Loop.Children[2]);
    });
  if (Loops != Tops.size())
    return "a cut with 'every' stands before the first statement of a loop";
  return CountsAlike ? nullptr
                     : "the threads of a barrier must count alike, so no loop "
                       "within its sliced loop takes 'every'";
}

} // namespace

bool isLargeLocal(const Variable &Named) {
  return Named.Kind == Storage::Local && Named.Size >= LeastMovedBytes &&
         !Named.Name.empty() && !Named.IsResult;
}

std::optional<Diagnostic> whyUnmovable(Facts &Analysis, VariableId Id) {
  const Variable &Named = Analysis.kernel().Variables[Id];
  std::optional<Diagnostic> Why;
  auto Refuse = [&](const std::string &Cause, const std::string &Remedy) {
    Why = {Named.Where, Problem::Stack,
           "'" + Named.Name + "' stays on the stack, as " + Cause, Remedy};
  };
  forEachStatement(Analysis.kernel(), [&](const Statement &Next) {
    if (!llvm::is_contained(Next.Declares, Id))
      return;
    CallSet Expanded;
    if (llvm::Error Refusal = expose(Analysis, Next.Id, true, Expanded))
      Refuse("its declaration cannot be rewritten where it stands: " +
                 toDiagnostic(std::move(Refusal)).Message,
             "declare it at the top of the kernel");
    else if (Named.Type.empty() || Next.Declares.size() > 1 ||
             Next.Text.empty() || Next.IsParameter)
      Refuse("its declaration cannot be rewritten",
             "give it a declaration of its own, with a named type");
    else if (Named.Starts == Initial::Other || Named.IsConst ||
             Named.IsVolatile)
      Refuse("it is const or volatile, or has an initializer other than zero",
             "assign its values after the declaration");
  });
  return Why;
}

llvm::Error checkRequests(Facts &Analysis, const plan::Variant &Planned,
                          plan::Blame Key) {
  if (const char *Why = whyNoSlices(Analysis, Planned.Cuts))
    return plan::blame(Key, "cuts", fail(Problem::Plan, Why));
  const auto &Settings = Planned.Settings;
  if (Settings.Rolled.empty() && Settings.Moved.empty())
    return llvm::Error::success();
  const Kernel &Kernel = Analysis.kernel();
  std::optional<std::pair<const char *, Diagnostic>> Fault;
  forEachStatement(Kernel, [&](const Statement &Next) {
    auto Reject = [&](const char *Part, const char *Takes) {
      Fault = {Part,
               {{},
                Problem::Plan,
                "'" + std::string(Part) + "' takes " + Takes + ", and '" +
                    plan::nameStatements(Analysis)[Next.Id] + "' is none"}};
    };
    if (Settings.Rolled.contains(Next.Id) && Next.Kind != Shape::Loop)
      Reject("rolled", "loops");
    if (!Settings.Moved.contains(Next.Id))
      return;
    if (Next.Declares.size() != 1 ||
        !isLargeLocal(Kernel.Variables[Next.Declares.front()]))
      Reject("scratch", "declarations of one large local");
    else if (auto Why = whyUnmovable(Analysis, Next.Declares.front()))
      Fault = {"scratch", *Why};
  });
  return Fault ? plan::blame(Key, Fault->first, fail(Fault->second))
               : llvm::Error::success();
}

} // namespace ksplit::program
