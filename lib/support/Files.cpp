#include "support/Files.h"
#include "support/Diagnostic.h"
#include "support/Interruption.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include <filesystem>
#include <mutex>
#include <optional>

namespace ksplit {
namespace files = std::filesystem;

std::string canonicalPath(llvm::StringRef Path, llvm::StringRef Base) {
  std::error_code Failure;
  files::path Absolute =
      files::absolute(files::path(Base.str()) / Path.str(), Failure);
  files::path Resolved = files::weakly_canonical(Absolute, Failure);
  std::string Text = Failure ? Absolute.lexically_normal() : Resolved;
  if (Text.size() > 1 && Text.back() == '/')
    Text.pop_back();
  return Text;
}

std::string namedPath(llvm::StringRef Path, llvm::StringRef Base) {
  files::path Whole = Path.str();
  return joinPath(canonicalPath(Whole.parent_path().string(), Base),
                  Whole.filename().string());
}

std::string joinPath(llvm::StringRef Folder, llvm::StringRef Name) {
  return (Folder.rtrim('/') + "/" + Name.ltrim('/')).str();
}

std::string parentPath(llvm::StringRef Path) {
  return files::path(Path.str()).parent_path();
}

std::string relativePath(llvm::StringRef Path, llvm::StringRef Base) {
  return files::path(Path.str()).lexically_relative(Base.str());
}

bool isWithin(llvm::StringRef Path, llvm::StringRef Folder) {
  return Path == Folder || Path.starts_with(joinPath(Folder, ""));
}

std::string displayPath(llvm::StringRef Path) {
  std::string Current = canonicalPath(".");
  return isWithin(Path, Current) ? relativePath(Path, Current) : Path.str();
}

std::string installedPath(llvm::StringRef Relative) {
  std::string Program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return joinPath(parentPath(parentPath(Program)), Relative);
}

llvm::Expected<std::string> readFile(llvm::StringRef Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return fail(Problem::File, "cannot read '" + displayPath(Path) +
                                   "': " + Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

std::string readFileOrNothing(llvm::StringRef Path) {
  return llvm::expectedToOptional(readFile(Path)).value_or("");
}

llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Content) {
  auto CannotWrite = [&](const std::string &Why) {
    return fail(Problem::File,
                "cannot write '" + displayPath(Path) + "': " + Why);
  };
  if (auto Failure = llvm::sys::fs::create_directories(parentPath(Path)))
    return CannotWrite(Failure.message());
  auto Permissions = llvm::sys::fs::getPermissions(Path);
  auto Write = [&](llvm::raw_ostream &Out) -> llvm::Error {
    auto &File = static_cast<llvm::raw_fd_ostream &>(Out);
    File << Content;
    File.flush();
    std::error_code Failure = File.error();
    File.clear_error();
    return llvm::errorCodeToError(Failure);
  };
  if (llvm::Error Failure = llvm::writeToOutput(Path, Write))
    return CannotWrite(llvm::errorToErrorCode(std::move(Failure)).message());
  if (Permissions)
    if (auto Failure = llvm::sys::fs::setPermissions(Path, *Permissions))
      return CannotWrite(Failure.message());
  return llvm::Error::success();
}

llvm::Error updateFile(llvm::StringRef Path, llvm::StringRef Content) {
  return llvm::expectedToOptional(readFile(Path)) == Content
             ? llvm::Error::success()
             : writeFile(Path, Content);
}

namespace {

/// Holds this run's temporary folders, and is locked while the run lasts.
class RunFolder {
public:
  ~RunFolder() {
    std::error_code Ignored;
    if (Lock)
      files::remove_all(Path.c_str(), Ignored);
  }

  std::error_code addFolder(llvm::SmallString<128> &Added) {
    std::scoped_lock Hold(Mutex);
    // Another run may take it for abandoned before it is locked.
    for (int Tries = 0; Tries < 3 && (!Lock || Lock->isLost()); ++Tries) {
      if (auto Failure = llvm::sys::fs::createUniqueDirectory(Prefix, Path))
        return Failure;
      Lock.emplace(Path.c_str());
      removeAbandoned();
    }
    Added = joinPath(Path, std::to_string(++Count));
    return llvm::sys::fs::create_directory(Added);
  }

private:
  static constexpr const char *Prefix = "ksplit-temporary";

  void removeAbandoned() {
    std::error_code Failure;
    std::error_code Ignored;
    for (files::directory_iterator Entry(parentPath(Path), Failure), End;
         !Failure && Entry != End; Entry.increment(Failure))
      if (Entry->path().filename().string().starts_with(Prefix) &&
          Entry->is_directory(Ignored))
        if (PathLock Other(Entry->path()); Other.isHeld())
          files::remove_all(Entry->path(), Ignored);
  }

  std::mutex Mutex;
  llvm::SmallString<128> Path;
  std::optional<PathLock> Lock;
  unsigned Count = 0;
};

} // namespace

llvm::Expected<TemporaryFolder> TemporaryFolder::create() {
  static RunFolder Parent;
  llvm::SmallString<128> Path;
  if (auto Failure = Parent.addFolder(Path))
    return fail(Problem::File,
                "cannot make a temporary folder: " + Failure.message(),
                "set TMPDIR to a folder that you can write");
  return TemporaryFolder(canonicalPath(Path));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  if (!Path.empty())
    files::remove_all(Path, Ignored);
}

} // namespace ksplit
