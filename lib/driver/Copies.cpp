#include "driver/Copies.h"
#include "toolchain/Includes.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::driver {

FileTree filesOf(const Planned &Plans, const toolchain::Compilation &How) {
  FileContents Texts;
  for (const search::Source &File : Plans.Sources)
    if (File.path() == How.Source)
      Texts = File.Read.Sources;
  if (Texts.empty())
    Texts[How.Source] = readFileOrNothing(How.Source);
  return toolchain::withIncludes(How, std::move(Texts));
}

static std::string pointingAtOriginal(const std::string &Path,
                                      llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return emit::lineDirective({Path, 1}) + "\n" + Text.str();
}

FileTree withChanges(FileTree Own, const FileContents &Changes,
                     const std::string &Root) {
  for (auto &[Path, Text] : Own.Files)
    Text = Changes.contains(Path) ? Changes.at(Path)
                                  : pointingAtOriginal(Path, Text);
  for (const auto &File : Changes)
    if (rewrite::isRuntimeFile(File.first))
      Own.Files.insert_or_assign(File.first, File.second);
  toolchain::makeIncludesRelative(Own.Files, Root);
  return Own;
}

Arguments flagsForCopies(Arguments Flags, const Arguments &Sources,
                         const std::string &Root, const std::string &Tree) {
  std::set<std::string> Copied;
  for (const std::string &Name : Sources) {
    std::string Source = canonicalPath(Name);
    std::string Copy = joinPath(Tree, relativePath(Source, Root));
    if (!isWithin(Source, Root) || !llvm::sys::fs::exists(Copy))
      continue;
    *llvm::find(Flags, Name) = Copy;
    Copied.insert(Source);
  }
  return Copied.empty()
             ? Flags
             : toolchain::flagsForCopy(Flags, ".", Copied, Root, Tree);
}

} // namespace ksplit::driver
