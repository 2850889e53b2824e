// Paths, and files that are written whole or not at all.
#ifndef KSPLIT_SUPPORT_FILES_H
#define KSPLIT_SUPPORT_FILES_H

#include "llvm/Support/Error.h"
#include <map>
#include <string>
#include <utility>

namespace ksplit {

/// Contents by absolute path.
using FileContents = std::map<std::string, std::string>;

/// Absolute, with symbolic links resolved as far as the path exists.
std::string canonicalPath(llvm::StringRef Path, llvm::StringRef Base = ".");
/// Likewise, but a link at the end stays.
std::string namedPath(llvm::StringRef Path, llvm::StringRef Base = ".");
std::string joinPath(llvm::StringRef Folder, llvm::StringRef Name);
std::string parentPath(llvm::StringRef Path);
std::string relativePath(llvm::StringRef Path, llvm::StringRef Base);
bool isWithin(llvm::StringRef Path, llvm::StringRef Folder);
/// Relative to the current folder when below it.
std::string displayPath(llvm::StringRef Path);
/// A file or folder that is installed with ksplit, such as "share/ksplit".
std::string installedPath(llvm::StringRef Relative);

llvm::Expected<std::string> readFile(llvm::StringRef Path);
/// For where a file that cannot be read is as good as an empty one.
std::string readFileOrNothing(llvm::StringRef Path);
/// Creates missing folders, and keeps the permissions of a file it replaces.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Content);

/// Likewise, unless the file has this content already.
llvm::Error updateFile(llvm::StringRef Path, llvm::StringRef Content);

/// A new folder that is removed with this object.
class TemporaryFolder {
public:
  static llvm::Expected<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&Other) noexcept
      : Path(std::exchange(Other.Path, "")) {}
  ~TemporaryFolder();

  const std::string &path() const { return Path; }

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}
  std::string Path;
};

} // namespace ksplit

#endif
