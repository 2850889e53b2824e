#include "support/Trees.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace ksplit {
namespace files = std::filesystem;

llvm::Error updateCopy(const FileTree &Wanted, llvm::StringRef Root,
                       llvm::StringRef Copy) {
  auto Moved = [&](const std::string &Path) {
    return joinPath(Copy, relativePath(Path, Root));
  };
  std::error_code Failure;
  for (const std::string &Old : filesAt(Copy))
    if (!Wanted.Files.contains(joinPath(Root, relativePath(Old, Copy))) ||
        files::is_symlink(Old, Failure))
      files::remove(Old, Failure);
  for (const auto &[Path, Content] : Wanted.Files)
    if (isWithin(Path, Root))
      if (llvm::Error Unwritten = updateFile(Moved(Path), Content))
        return Unwritten;
  for (const auto &[Link, Target] : Wanted.Links) {
    if (!isWithin(Link, Root))
      continue;
    files::create_directories(parentPath(Moved(Link)), Failure);
    files::create_symlink(isWithin(Target, Root) ? Moved(Target) : Target,
                          Moved(Link), Failure);
    if (Failure)
      return llvm::createFileError(Moved(Link), Failure);
  }
  return llvm::Error::success();
}

bool isSourceFile(llvm::StringRef Path) {
  return llvm::is_contained<std::string>(
      {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx",
       ".inc", ".inl"},
      files::path(Path.str()).extension().string());
}

bool isForeignFolder(llvm::StringRef Folder) {
  return llvm::is_contained<std::string>(
             {".git", ".hg", ".svn"},
             files::path(Folder.str()).filename().string()) ||
         llvm::sys::fs::exists(joinPath(Folder, "CMakeCache.txt")) ||
         llvm::sys::fs::exists(joinPath(Folder, MirrorMark));
}

bool isInForeignFolder(llvm::StringRef Path, llvm::StringRef Root) {
  return Path != Root && isWithin(Path, Root) &&
         (isForeignFolder(Path) || isInForeignFolder(parentPath(Path), Root));
}

std::set<std::string> filesAt(llvm::StringRef Path) {
  if (!llvm::sys::fs::is_directory(Path))
    return {Path.str()};
  std::set<std::string> Files;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Path, Failure, false), End;
       !Failure && Entry != End; Entry.increment(Failure))
    if (Entry->type() != llvm::sys::fs::file_type::directory_file)
      Files.insert(Entry->path());
    else if (!isForeignFolder(Entry->path()))
      Files.merge(filesAt(Entry->path()));
  return Files;
}

} // namespace ksplit
