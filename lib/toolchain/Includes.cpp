#include "toolchain/Includes.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace ksplit::toolchain {

llvm::StringRef includedName(llvm::StringRef Line) {
  for (llvm::StringRef Word : {"#", "include"})
    if (Line = Line.ltrim(" \t\xEF\xBB\xBF"); !Line.consume_front(Word))
      return "";
  Line = Line.ltrim();
  if (!Line.consume_front("\"") && !Line.consume_front("<"))
    return "";
  return Line.substr(0, Line.find_first_of("\">"));
}

FileTree withIncludes(const Compilation &How, FileContents Known) {
  Arguments Folders = {""};
  for (const std::string &Given : includeFolders(How.Flags))
    if (std::string Folder = canonicalPath(Given, How.Folder);
        !llvm::sys::fs::exists(joinPath(Folder, "cuda_runtime.h")))
      Folders.push_back(Folder);

  FileTree All{std::move(Known)};
  // As a file was named, and its text.
  std::vector<std::pair<std::string, llvm::StringRef>> Waiting(
      All.Files.begin(), All.Files.end());
  auto Add = [&](const std::string &Found) {
    std::string Header = canonicalPath(Found);
    std::string Named = std::filesystem::path(Found).lexically_normal();
    bool IsNew = !All.Files.contains(Header);
    if (IsNew) {
      // nvcc says so itself, if it needs a file that cannot be read.
      auto Text = llvm::expectedToOptional(readFile(Header));
      if (!Text)
        return;
      All.Files[Header] = std::move(*Text);
    }
    if (Named != Header ? All.Links.emplace(Named, Header).second : IsNew)
      Waiting.emplace_back(Named, All.Files[Header]);
  };
  while (!Waiting.empty()) {
    auto [Path, Text] = Waiting.back();
    Waiting.pop_back();
    Folders.front() = parentPath(Path);
    for (llvm::StringRef Line : llvm::split(Text, '\n')) {
      llvm::StringRef Name = includedName(Line);
      auto Place = [&](const std::string &Folder) {
        return Name.starts_with("/") ? Name.str() : joinPath(Folder, Name);
      };
      auto In = llvm::find_if(Folders, [&](const std::string &Folder) {
        return !Name.empty() && llvm::sys::fs::is_regular_file(Place(Folder));
      });
      if (In != Folders.end())
        Add(Place(*In));
    }
  }
  return All;
}

void makeIncludesRelative(FileContents &Files, llvm::StringRef Root) {
  for (auto &[Path, Text] : Files) {
    std::vector<llvm::StringRef> Absolute;
    for (llvm::StringRef Line : llvm::split(Text, '\n'))
      if (llvm::StringRef Name = includedName(Line);
          Name.starts_with("/") && isWithin(canonicalPath(Name), Root))
        Absolute.push_back(Name);
    if (Absolute.empty())
      continue;
    std::string Changed = Text;
    for (llvm::StringRef Name : llvm::reverse(Absolute))
      Changed.replace(
          Name.data() - Text.data() - 1, Name.size() + 2,
          '"' + relativePath(canonicalPath(Name), parentPath(Path)) + '"');
    Text = std::move(Changed);
  }
}

Arguments flagsForCopy(const Arguments &Flags, llvm::StringRef Folder,
                       const std::set<std::string> &Copied,
                       llvm::StringRef From, llvm::StringRef To) {
  Arguments Moved = withMovedPaths(Flags, Folder, From, To);
  // For what was not copied: it is outside, or a macro names it.
  for (const std::string &Path : Copied)
    if (!llvm::is_contained(Moved, "-I" + parentPath(Path)))
      Moved.push_back("-I" + parentPath(Path));
  return Moved;
}

llvm::Expected<Compilation> copyOf(const Compilation &How, FileContents Files,
                                   const FileContents &Read,
                                   const std::string &Copy) {
  FileTree All = withIncludes(How, std::move(Files));
  makeIncludesRelative(All.Files, "/");
  if (llvm::Error Failure = updateCopy(All, "/", Copy))
    return Failure;
  auto Paths = llvm::make_first_range(Read);
  return Compilation{joinPath(Copy, How.Source), How.Folder, How.Nvcc,
                     flagsForCopy(How.Flags, How.Folder,
                                  {Paths.begin(), Paths.end()}, "/", Copy),
                     How.Until};
}

} // namespace ksplit::toolchain
