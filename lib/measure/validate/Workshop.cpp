#include "measure/validate/Workshop.h"
#include "rewrite/Mirror.h"
#include "support/Log.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ksplit::measure {
namespace files = std::filesystem;

Arguments linkSurroundings(std::string Root, std::string Mirror) {
  Arguments Links;
  while (Root != "/") {
    Root = parentPath(Root);
    Mirror = parentPath(Mirror);
    // What cannot be listed is left out, and what the copy has already stays.
    std::error_code Failure;
    for (llvm::sys::fs::directory_iterator Entry(Root, Failure, false), End;
         !Failure && Entry != End; Entry.increment(Failure))
      if (std::string Link =
              joinPath(Mirror, llvm::sys::path::filename(Entry->path()));
          !llvm::sys::fs::create_link(Entry->path(), Link))
        Links.push_back(Link);
  }
  return Links;
}

Workshop::Workshop(std::string Folder, std::string Root, std::string Script)
    : Folder(std::move(Folder)), Root(std::move(Root)),
      Script(std::move(Script)),
      Mirror(joinPath(joinPath(this->Folder, "tree"), this->Root)) {}

llvm::Expected<std::shared_ptr<Workshop>>
Workshop::temporary(const std::string &Root, const std::string &Script) {
  auto Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Shop = std::make_shared<Workshop>(Scratch->path(), Root, Script);
  Shop->Owned.emplace(std::move(*Scratch));
  return Shop;
}

std::string Workshop::copyOf(const std::string &Path) const {
  return canonicalPath(relativePath(Path, Root), Mirror);
}

std::string Workshop::workingFolder() const {
  std::string Current = canonicalPath(".");
  return isWithin(Current, Root) ? copyOf(Current) : Mirror;
}

llvm::Error Workshop::startAfresh(const FileContents &Changes) {
  std::error_code Failure;
  files::remove_all(joinPath(Folder, "tree"), Failure);
  if (Failure)
    return llvm::createFileError(Mirror, Failure);
  Surroundings.clear();
  return rewrite::writeMirror(Root, Mirror, Changes);
}

static std::set<std::string>
sourcesIn(llvm::ArrayRef<toolchain::NvccCall> Calls) {
  std::set<std::string> Sources;
  for (const toolchain::NvccCall &Call : Calls)
    for (const std::string &Name : Call.cudaSources())
      Sources.insert(canonicalPath(Name, Call.Folder));
  return Sources;
}

/// Those that the user wrote, and not such as CMake's probes of the compiler.
static std::set<std::string>
ownSources(llvm::ArrayRef<toolchain::NvccCall> Calls, const std::string &Mirror,
           const std::string &Root) {
  std::set<std::string> Sources = sourcesIn(Calls);
  std::erase_if(Sources, [&](const std::string &Path) {
    std::string Own = joinPath(Root, relativePath(Path, Mirror));
    return !isWithin(Path, Mirror) || !llvm::sys::fs::exists(Own) ||
           isInForeignFolder(Own, Root);
  });
  return Sources;
}

llvm::Error Workshop::update(const FileContents &Changes) {
  FileContents Wanted = Changes;
  // A runtime that the root lacks stays, as dependency files still name it.
  for (const std::string &Path : Changed)
    if (auto Text = llvm::expectedToOptional(readFile(Path)))
      Wanted.try_emplace(Path, std::move(*Text));
  for (const auto &[Path, Content] : Wanted)
    if (llvm::Error Failure = updateFile(copyOf(Path), Content))
      return Failure;
  // A Makefile need not know the headers, and knows no flags. So each source
  // comes to the launcher, which has the objects of those that are unchanged.
  for (const std::string &Source : ownSources(Calls, Mirror, Root)) {
    std::error_code Failure;
    files::last_write_time(Source, files::file_time_type::clock::now(),
                           Failure);
    if (Failure)
      return llvm::createFileError(Source, Failure);
  }
  return llvm::Error::success();
}

bool Workshop::hasRedoneAll() const {
  return std::ranges::includes(sourcesIn(PassCompiler::readLog(Folder).Calls),
                               ownSources(Calls, Mirror, Root));
}

llvm::Expected<Outcome> Workshop::runScript(const BuildOrder &Order) {
  if (llvm::Error Failure =
          PassCompiler::install(Folder, Order.Flags).moveInto(Environment))
    return Failure;
  llvm::append_range(Environment, Order.Environment);
  Environment.push_back("PWD=" + workingFolder());
  if (auto Failure = llvm::sys::fs::create_directories(workingFolder()))
    return llvm::createFileError(workingFolder(), Failure);
  // Or the build could write over the user's own ../bin.
  for (const std::string &Link : Surroundings)
    std::ignore = llvm::sys::fs::remove(Link);
  auto Ran =
      run({{"sh", "-c", Script}, workingFolder(), Environment, Order.Until});
  Surroundings = linkSurroundings(Root, Mirror);
  return Ran;
}

llvm::Expected<Outcome> Workshop::build(const BuildOrder &Order) {
  bool Updates = MayUpdate && !NeedsFreshMirrors;
  if (llvm::Error Failure =
          Updates ? update(Order.Changes) : startAfresh(Order.Changes))
    return Failure;
  auto Paths = llvm::make_first_range(Order.Changes);
  Changed = {Paths.begin(), Paths.end()};
  auto Ran = runScript(Order);
  if (!Ran)
    return Ran;
  CallLog Log = PassCompiler::readLog(Folder);
  if (!Updates) {
    if (Ran->Status == 0 && Calls.empty())
      Calls = std::move(Log.Calls);
    MayUpdate = Ran->Status == 0 && !ownSources(Calls, Mirror, Root).empty();
    return Ran;
  }
  if (Ran->Status == 0 ? hasRedoneAll() : Log.HasFailure)
    return Ran;
  logDetail("the build cannot be repeated in one folder, so it starts afresh");
  NeedsFreshMirrors = true;
  return build(Order);
}

Workshop::Times Workshop::listFiles() const {
  Times Found;
  std::error_code Failure;
  std::error_code Ignored;
  for (files::recursive_directory_iterator Entry(Mirror, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Found[Entry->path()] =
        files::is_regular_file(Entry->symlink_status(Ignored))
            ? Entry->last_write_time(Ignored)
            : files::file_time_type();
  return Found;
}

llvm::Expected<Outcome> Workshop::runClean(Arguments Words, double *Seconds) {
  Times Before = listFiles();
  auto Start = std::chrono::steady_clock::now();
  auto Ran = run({std::move(Words), workingFolder(), Environment});
  if (Seconds)
    *Seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
            .count();
  Times After = listFiles();
  std::error_code Ignored;
  for (const std::string &Path : llvm::make_first_range(After))
    if (!Before.contains(Path))
      files::remove_all(Path, Ignored);
  for (const auto &[Path, Time] : Before) {
    if (After.contains(Path) && After[Path] == Time)
      continue;
    std::string Own = joinPath(Root, relativePath(Path, Mirror));
    // A file with another time than the root's is of the build's making.
    if (files::last_write_time(Own, Ignored) == Time &&
        files::copy_file(Own, Path, files::copy_options::overwrite_existing,
                         Ignored))
      files::last_write_time(Path, Time, Ignored);
    else
      MayUpdate = false;
  }
  return Ran;
}

} // namespace ksplit::measure
