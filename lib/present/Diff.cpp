#include "present/Diff.h"
#include "support/Diagnostic.h"
#include "support/Process.h"
#include "clang/Tooling/ReplacementsYaml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include <sstream>

namespace ksplit::present {

static llvm::Expected<std::string>
runDiff(Arguments Options, llvm::StringRef Old, llvm::StringRef New) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  for (auto [Name, Content] : {std::pair("old", Old), {"new", New}})
    if (llvm::Error Failure =
            writeFile(joinPath(Scratch->path(), Name), Content))
      return Failure;
  Options.insert(Options.begin(), {"diff", "--text", "old", "new"});
  auto Ran = run({Options, Scratch->path(), {"LC_ALL=C"}});
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status != 0 && Ran->Status != 1)
    return fail(Problem::Process, "diff failed: " + Ran->Output);
  return Ran->Output;
}

llvm::Expected<std::string> unifiedDiff(llvm::StringRef Root,
                                        const FileContents &Changes,
                                        const FileContents &Before) {
  std::string OfEdited;
  std::string OfNew;
  for (const auto &[Path, Content] : Changes) {
    std::optional<std::string> Old =
        Before.contains(Path) ? Before.at(Path)
                              : llvm::expectedToOptional(readFile(Path));
    // A tab ends a name that has spaces in it.
    std::string Name = relativePath(Path, Root);
    if (Name.find(' ') != std::string::npos)
      Name += '\t';
    auto Patch =
        runDiff({"--unified", "--label", Old ? "a/" + Name : "/dev/null",
                 "--label", "b/" + Name},
                Old.value_or(""), Content);
    if (!Patch)
      return Patch;
    (Old ? OfEdited : OfNew) += *Patch;
  }
  return OfEdited + OfNew;
}

/// The \p Count lines after the first \p Skipped.
static llvm::StringRef linesOf(llvm::StringRef Text, size_t Skipped,
                               size_t Count) {
  auto After = [](llvm::StringRef Rest, size_t Lines) {
    for (; Lines > 0; --Lines)
      Rest = Rest.substr(std::min(Rest.find('\n'), Rest.size()) + 1);
    return Rest;
  };
  Text = After(Text, Skipped);
  return Text.drop_back(After(Text, Count).size());
}

llvm::Expected<std::string> exportedFixes(const FileContents &Changes) {
  clang::tooling::TranslationUnitReplacements All;
  Arguments Options = {"--unchanged-group-format="};
  for (std::string Group : {"old", "new", "changed"})
    Options.push_back("--" + Group + "-group-format=%de %dn %dE %dN\n");
  for (const auto &[Path, Content] : Changes) {
    auto Old = readFile(Path);
    if (!Old)
      return Old;
    auto Groups = runDiff(Options, *Old, Content);
    if (!Groups)
      return Groups;
    std::istringstream Numbers(*Groups);
    for (size_t OldSkipped, OldCount, Skipped, Count;
         Numbers >> OldSkipped >> OldCount >> Skipped >> Count;) {
      llvm::StringRef Gone = linesOf(*Old, OldSkipped, OldCount);
      llvm::StringRef Text = linesOf(Content, Skipped, Count);
      if (!llvm::json::isUTF8(Text))
        return fail({{Path},
                     Problem::Output,
                     "its new lines are not UTF-8, which YAML cannot hold",
                     "use --diff or --in-place"});
      All.Replacements.emplace_back(Path, Gone.data() - Old->data(),
                                    Gone.size(), Text);
    }
  }
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::yaml::Output Writer(Stream);
  Writer << All;
  return Text;
}

} // namespace ksplit::present
