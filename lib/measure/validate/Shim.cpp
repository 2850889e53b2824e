#include "measure/validate/Shim.h"
#include "support/Diagnostic.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::measure {
namespace {
namespace fs = llvm::sys::fs;

std::string variable(llvm::StringRef Name) {
  return llvm::sys::Process::GetEnv(Name).value_or("");
}

/// Builds look for the toolkit's headers and libraries next to nvcc.
void linkToolkit(llvm::StringRef Nvcc, llvm::StringRef Folder) {
  std::string Toolkit = parentPath(parentPath(canonicalPath(Nvcc)));
  for (const char *Name :
       {"include", "lib", "lib64", "nvvm", "targets", "extras"})
    if (fs::exists(joinPath(Toolkit, Name)))
      std::ignore =
          fs::create_link(joinPath(Toolkit, Name), joinPath(Folder, Name));
}

/// Returns only on failure. Build tools read nvcc's two streams apart, so this
/// process becomes nvcc.
llvm::Error becomeNvcc(const Arguments &Words) {
  constexpr size_t OwnWords = 3;
  if (Words.size() < OwnWords)
    return fail(Problem::Usage,
                "nvcc-shim is for the use of `ksplit validate`");
  auto Nvcc = nvccCommand(Words[0], {Words.begin() + OwnWords, Words.end()},
                          ".", Words[1] == "strict", Words[2]);
  if (!Nvcc)
    return Nvcc.takeError();
  return become(std::move(*Nvcc));
}

} // namespace

llvm::Expected<Command> nvccCommand(llvm::StringRef Nvcc,
                                    const Arguments &Flags,
                                    llvm::StringRef Folder, bool Strict,
                                    llvm::StringRef Token) {
  Arguments All = splitWords(variable("NVCC_PREPEND_FLAGS"));
  llvm::append_range(All, Flags);
  llvm::append_range(All, splitWords(variable("NVCC_APPEND_FLAGS")));
  if (Strict) {
    auto Expanded = toolchain::expandOptionsFiles(All, Folder);
    if (!Expanded)
      return Expanded.takeError();
    All = toolchain::strictFlags(*Expanded);
  }
  Command Result{{Nvcc.str(), "-DKSPLIT_CHECK_TOKEN=" + Token.str()},
                 Folder.str(),
                 {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}};
  llvm::append_range(Result.Words, All);
  return Result;
}

llvm::Expected<Arguments> installShim(const Pass &Build, llvm::StringRef Nvcc,
                                      const Arguments &ExtraFlags) {
  std::string Toolkit = joinPath(Build.Folder, "toolkit");
  std::string Shim = joinPath(Toolkit, "bin/nvcc");
  std::string Path = variable("PATH");
  std::string Script = "#!/bin/sh\nexec " +
                       shellQuote(fs::getMainExecutable(nullptr, nullptr)) +
                       " nvcc-shim " + shellQuote(Nvcc) +
                       (Build.Strict ? " strict " : " flags ") + Build.Token;
  for (const std::string &Flag : ExtraFlags)
    Script += " " + shellQuote(Flag);
  Script += " \"$@\"\n";
  if (llvm::Error Failure = writeFile(Shim, Script))
    return Failure;
  if (auto Failure = fs::setPermissions(Shim, fs::owner_all))
    return llvm::createFileError(Shim, Failure);
  linkToolkit(Nvcc, Toolkit);
  return Arguments{"PATH=" + parentPath(Shim) + ":" + Path, "CUDACXX=" + Shim,
                   "NVCC=" + Shim};
}

int runNvccShim(const Arguments &Words) {
  print(llvm::errs(), Severity::Error, toDiagnostic(becomeNvcc(Words)));
  return 1;
}

} // namespace ksplit::measure
