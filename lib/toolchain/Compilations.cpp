#include "toolchain/Compilations.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "support/Trees.h"
#include "toolchain/Flags.h"
#include "toolchain/Wrappers.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ksplit::toolchain {
namespace {

using Database = std::unique_ptr<clang::tooling::CompilationDatabase>;
constexpr const char *DatabaseName = "compile_commands.json";

llvm::Expected<Database> loadDatabase(const SourceSelection &Selection,
                                      llvm::StringRef Path) {
  if (Selection.Flags)
    return nullptr;
  std::string File = canonicalPath(Selection.BuildFolder);
  if (Selection.BuildFolder.empty()) {
    for (File = Path; !llvm::sys::fs::exists(joinPath(File, DatabaseName));
         File = parentPath(File))
      if (File == "/")
        return nullptr;
  }
  if (llvm::sys::fs::is_directory(File))
    File = joinPath(File, DatabaseName);
  std::string Why;
  Database Loaded = clang::tooling::JSONCompilationDatabase::loadFromFile(
      File, Why, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!Loaded)
    return fail({{File}, Problem::Flags, Why, "or give nvcc's flags after --"});
  return Loaded;
}

bool selectsCuda(const Arguments &Flags) {
  Arguments Pair = {"-x", "cu"};
  return llvm::is_contained(Flags, "-x=cu") ||
         !std::ranges::search(Flags, Pair).empty();
}

bool builds(const Arguments &Command, llvm::StringRef Target) {
  std::string Objects =
      ("CMakeFiles/" + Target + (Target.contains('/') ? "/" : ".dir/")).str();
  return Target.empty() || llvm::any_of(Command, [&](llvm::StringRef Word) {
           return Word.contains(Objects);
         });
}

/// The nvcc commands for the files at or below \p Path.
std::vector<Compilation> listed(const Database &Commands, llvm::StringRef Path,
                                llvm::StringRef Target) {
  std::vector<Compilation> Result;
  for (const auto &Entry : Commands->getAllCompileCommands()) {
    if (!builds(Entry.CommandLine, Target))
      continue;
    std::string Source = namedPath(Entry.Filename, Entry.Directory);
    if (!isWithin(Source, Path) && !isWithin(canonicalPath(Source), Path))
      continue;
    if (llvm::ArrayRef<std::string> Nvcc = fromNvccOn(Entry.CommandLine);
        !Nvcc.empty())
      Result.push_back({Source, Entry.Directory,
                        canonicalPath(Nvcc.front(), Entry.Directory),
                        Nvcc.drop_front()});
    else if (std::optional<Arguments> Flags =
                 nvccFlagsBehind(Entry.CommandLine))
      Result.push_back({Source, Entry.Directory, "", std::move(*Flags)});
  }
  std::ranges::sort(Result, {}, [](const Compilation &Each) {
    return std::tie(Each.Source, Each.Flags);
  });
  return Result;
}

std::vector<Compilation> unlisted(llvm::StringRef Path,
                                  const Arguments &Flags) {
  std::vector<Compilation> Result;
  for (const std::string &File : filesAt(Path))
    if (File == Path || File.ends_with(".cu"))
      Result.push_back({File, canonicalPath("."), "", Flags});
  return Result;
}

} // namespace

llvm::Error addCompilation(Compilation How, std::vector<Compilation> &Found) {
  auto Expanded = expandOptionsFiles(How.Flags, How.Folder);
  if (!Expanded)
    return Expanded.takeError();
  How.Flags = withoutInputsAndOutputs(*Expanded);
  // A linked source includes from the folder of the link.
  if (std::string Named = std::exchange(How.Source, canonicalPath(How.Source));
      canonicalPath(parentPath(Named)) != parentPath(How.Source)) {
    if (llvm::Error Failure = checkPathForNvcc(parentPath(Named)))
      return Failure;
    How.Flags.insert(How.Flags.begin(), "-I" + parentPath(Named));
  }
  if (selectsCuda(*Expanded) && !isCudaSource(How))
    How.Flags.push_back("-x=cu");
  if (!llvm::sys::fs::can_execute(How.Nvcc)) {
    auto Nvcc = findNvcc();
    if (!Nvcc)
      return Nvcc.takeError();
    How.Nvcc = *Nvcc;
  }
  if (llvm::none_of(Found, [&](const Compilation &Earlier) {
        return Earlier.Source == How.Source && Earlier.Flags == How.Flags;
      }))
    Found.push_back(std::move(How));
  return llvm::Error::success();
}

std::vector<Compilation> allOfDatabase(const SourceSelection &Selection) {
  std::optional<Database> Commands = llvm::expectedToOptional(loadDatabase(
      Selection,
      canonicalPath(Selection.Paths.empty() ? "." : Selection.Paths.front())));
  return Commands && *Commands ? listed(*Commands, "/", "")
                               : std::vector<Compilation>();
}

bool isCudaSource(const Compilation &How) {
  return How.Source.ends_with(".cu") || selectsCuda(How.Flags);
}

llvm::Expected<std::vector<Compilation>>
findCompilations(const SourceSelection &Selection) {
  std::vector<Compilation> Found;
  for (const std::string &Given : Selection.Paths) {
    std::string Path = llvm::sys::fs::is_directory(Given) ? canonicalPath(Given)
                                                          : namedPath(Given);
    if (!llvm::sys::fs::exists(Path))
      return fail(Problem::File, "there is no file or folder '" + Given + "'");
    auto Commands = loadDatabase(Selection, Path);
    if (!Commands)
      return Commands.takeError();
    std::vector<Compilation> Candidates =
        *Commands ? listed(*Commands, Path, Selection.Target)
                  : unlisted(Path, Selection.Flags.value_or(Arguments()));
    if (Candidates.empty() && *Commands)
      return fail(Problem::Flags,
                  llvm::Twine(DatabaseName) + " has no nvcc command for '" +
                      Given + "'" +
                      (Selection.Target.empty()
                           ? ""
                           : " in the target '" + Selection.Target + "'"),
                  "give nvcc's flags after --");
    for (Compilation &How : Candidates)
      if (llvm::Error Failure = addCompilation(std::move(How), Found))
        return Failure;
  }
  if (llvm::none_of(Found, isCudaSource))
    return fail(Problem::File, "no CUDA source file was given",
                "name a .cu file, or add `-- -x cu`; for a kernel in a header, "
                "name the file that includes it");
  return Found;
}

llvm::Error checkPathForNvcc(const std::string &Path) {
  if (Path.find_first_of("$`\"") == std::string::npos)
    return llvm::Error::success();
  return fail(
      {{Path},
       Problem::File,
       "nvcc would hand this path to a shell, which reads $, ` and \" in it",
       "rename it"});
}

llvm::ArrayRef<std::string> fromNvccOn(llvm::ArrayRef<std::string> Words) {
  return Words.drop_until([](llvm::StringRef Word) {
    return llvm::sys::path::filename(Word) == "nvcc";
  });
}

} // namespace ksplit::toolchain
