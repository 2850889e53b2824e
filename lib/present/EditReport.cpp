#include "present/EditReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {

std::string describeEdits(const search::Decision &Verdict) {
  program::SmallEdits Edited = Verdict.Best->Program->edits();
  std::vector<std::string> Kinds;
  for (auto [Count, Kind] :
       {std::pair(Edited.Tables.size(), "static table"),
        std::pair(Edited.unrolledLoops().size(), "unrolled loop")})
    if (Count)
      Kinds.push_back(
          llvm::formatv("{0} {1}{2}", Count, Kind, Count == 1 ? "" : "s"));
  return llvm::formatv("no cut, but {0}: its stack goes from {1} B to {2} B",
                       llvm::join(Kinds, " and "),
                       Verdict.Kernel->Compiled.StackBytes,
                       Verdict.Best->Stages.front().Compiled.StackBytes);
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
}

} // namespace ksplit::present
