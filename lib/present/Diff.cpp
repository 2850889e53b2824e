#include "present/Diff.h"
#include "support/Diagnostic.h"
#include "support/Process.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::present {

llvm::Expected<std::string> unifiedDiff(llvm::StringRef Root,
                                        const FileContents &Changes) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Changed = joinPath(Scratch->path(), "changed");
  std::string OfEdited;
  std::string OfNew;
  for (const auto &[Path, Content] : Changes) {
    if (llvm::Error Failure = writeFile(Changed, Content))
      return Failure;
    bool Exists = llvm::sys::fs::exists(Path);
    // A tab ends a name that has spaces in it.
    std::string Name = relativePath(Path, Root);
    if (Name.find(' ') != std::string::npos)
      Name += '\t';
    auto Ran = run({{"diff", "--unified", "--text", "--label",
                     Exists ? "a/" + Name : "/dev/null", "--label", "b/" + Name,
                     Exists ? Path : "/dev/null", Changed}});
    if (!Ran)
      return Ran.takeError();
    if (Ran->Status != 0 && Ran->Status != 1)
      return fail("process", "diff failed: " + Ran->Output);
    (Exists ? OfEdited : OfNew) += Ran->Output;
  }
  return OfEdited + OfNew;
}

} // namespace ksplit::present
