#include "present/EditReport.h"
#include "model/Excerpt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {

std::string describeEdits(const search::Decision &Verdict) {
  program::SmallEdits Edited = Verdict.Best->Program->edits();
  std::vector<std::string> Kinds;
  for (auto [Count, Kind] :
       {std::pair(Edited.Tables.size(), "static table"),
        std::pair(Edited.unrolledLoops().size(), "unrolled loop"),
        std::pair(Edited.Excerpts.size(), "copied callee")})
    if (Count)
      Kinds.push_back(
          llvm::formatv("{0} {1}{2}", Count, Kind, Count == 1 ? "" : "s"));
  const toolchain::Figures &Before = Verdict.Kernel->Compiled;
  const toolchain::Figures &After = Verdict.Best->Stages.front().Compiled;
  std::string Change = After.StackBytes < Before.StackBytes
                           ? llvm::formatv("stack goes from {0} B to {1} B",
                                           Before.StackBytes, After.StackBytes)
                           : llvm::formatv("registers go from {0} to {1}",
                                           Before.Registers, After.Registers);
  return "no cut, but " + llvm::join(Kinds, " and ") + ": its " + Change;
}

void printEdits(llvm::raw_ostream &Out, const search::Decision &Verdict) {
  program::SmallEdits Edited = Verdict.Best->Program->edits();
  std::vector<std::string> Parts;
  for (unsigned Index : Edited.Tables)
    Parts.push_back(Verdict.kernel().Tables[Index].Name);
  if (!Parts.empty())
    Out << "    static   " << llvm::join(Parts, ", ") << "\n";
  Parts.clear();
  for (const Location &Loop : Edited.unrolledLoops())
    Parts.push_back(describe(Loop));
  if (!Parts.empty())
    Out << "    unrolled " << llvm::join(Parts, ", ") << "\n";
  Parts.clear();
  for (unsigned Index : llvm::reverse(Edited.Excerpts))
    Parts.push_back(Verdict.kernel().Excerpts[Index]->function().Name);
  if (!Parts.empty())
    Out << "    copied   " << llvm::join(Parts, ", ") << "\n";
}

} // namespace ksplit::present
