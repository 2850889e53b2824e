#include "measure/validate/Steps.h"
#include "rewrite/Mirror.h"
#include "support/Checksum.h"
#include "toolchain/Cache.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace ksplit::measure {
namespace fs = llvm::sys::fs;

static std::string statusOf(const Pass &Build) {
  return joinPath(Build.Folder, "status");
}

static std::string outputOf(const Pass &Build) {
  return joinPath(Build.Folder, "output");
}

std::string withoutTimeStamps(const std::string &Header) {
  static const llvm::Regex Stamp(
      "[0-9]:[0-9]{2}|[0-9]+[-/][0-9]+[-/][0-9]+|"
      "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* +[0-9]");
  std::vector<llvm::StringRef> Tokens = tokensOf(Header);
  std::erase_if(Tokens, [](llvm::StringRef Token) {
    return Token.ends_with('"') && Stamp.match(Token);
  });
  return llvm::join(Tokens, " ");
}

llvm::Expected<std::string> openWorkspace(const ValidationRequest &Request) {
  if (llvm::Error Failure =
          rewrite::checkMirrorDestination(Request.Root, Request.StepsFolder))
    return Failure;
  if (llvm::Error Failure = rewrite::markAsOurs(Request.StepsFolder))
    return Failure;
  Arguments Parts = {std::to_string(Request.SourceDigest),
                     Request.Args,
                     Request.Build,
                     Request.Run,
                     std::to_string(Request.TimeoutSeconds),
                     llvm::toStringRef(Request.IsStrict).str()};
  for (const toolchain::Compilation &How : Request.Sources) {
    llvm::append_values(Parts, How.Nvcc, readFileOrNothing(How.Source));
    // The folder of the headers that the build makes is named by their text.
    llvm::copy_if(How.Flags, std::back_inserter(Parts),
                  std::not_fn(toolchain::namesKeptTree));
  }

  std::string Workspace =
      joinPath(Request.StepsFolder,
               toolchain::digest(Parts, Request.Changes).substr(0, 12));
  // What a failed build left could pass for up to date.
  if (!isBuilt(Workspace))
    std::ignore = fs::remove_directories(Workspace);
  return Workspace;
}

bool isBuilt(llvm::StringRef Workspace) {
  return fs::exists(joinPath(Workspace, "built"));
}

bool hasRun(const Pass &Build) { return fs::exists(statusOf(Build)); }

llvm::Expected<std::string> writeScript(const ValidationRequest &Request,
                                        llvm::StringRef Workspace,
                                        llvm::ArrayRef<Pass> Passes) {
  std::string Script =
      "#!/bin/sh\n# Runs what ksplit built. It needs a GPU, and no ksplit.\n";
  Script += "rm -f " + shellQuote(statusOf(Passes.back())) + "\n";
  for (const Pass &Build : Passes) {
    Command Program = runCommand(Request, Build);
    Script += llvm::formatv(
        "\nrm -f {0}/* {5}\ncd {1} || exit\n{2} >{3} 2>&1\necho $? >{4}\n",
        shellQuote(Build.results()), shellQuote(Program.Folder),
        llvm::join(llvm::map_to_vector(Program.Words, shellQuote), " "),
        shellQuote(outputOf(Build)), shellQuote(statusOf(Build)),
        shellQuote(Build.loadError()));
  }
  // A batch job must not look successful if nothing ran.
  Script += llvm::formatv("\n[ \"$(cat {0})\" = 0 ] || [ -n \"$(ls {1})\" ] || "
                          "{{ tail {2} >&2; exit 1; }\n",
                          shellQuote(statusOf(Passes.back())),
                          shellQuote(Passes.back().results()),
                          shellQuote(outputOf(Passes.back())));
  std::string Path = joinPath(Request.StepsFolder, "run");
  if (llvm::Error Failure = writeFile(Path, Script))
    return Failure;
  if (auto Failure =
          fs::setPermissions(Path, fs::owner_all | fs::all_read | fs::all_exe))
    return llvm::createFileError(Path, Failure);
  if (llvm::Error Failure = writeFile(joinPath(Workspace, "built"), ""))
    return Failure;
  return Path;
}

llvm::Expected<Ending> readEnding(const ValidationRequest &Request,
                                  const Pass &Build) {
  Outcome Ran;
  std::string Status;
  if (llvm::Error Failure = readFile(statusOf(Build)).moveInto(Status))
    return Failure;
  if (llvm::Error Failure = readFile(outputOf(Build)).moveInto(Ran.Output))
    return Failure;
  if (llvm::StringRef(Status).trim().getAsInteger(10, Ran.Status))
    return fail(Problem::Run, "the script of --steps did not run to its end",
                "run it again");
  return endingOf(Ran, Request, Build);
}

} // namespace ksplit::measure
