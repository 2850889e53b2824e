#include "measure/validate/PassCompiler.h"
#include "rewrite/Tree.h"
#include "support/Archive.h"
#include "toolchain/Cache.h"
#include "toolchain/Flags.h"
#include "toolchain/Interception.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

namespace ksplit::toolchain {
KSPLIT_MEMBERS(NvccCall, Launchers, Nvcc, Flags, Folder)
} // namespace ksplit::toolchain

namespace ksplit::measure {
using toolchain::NvccCall;

KSPLIT_MEMBERS(PassFlags, Strict, Token, Extra, Splits)

static std::string archived(const auto &Value) {
  ArchiveWriter Out;
  Out.all(Value);
  return Out.Bytes;
}

llvm::Expected<Command> commandInPass(NvccCall Call, const PassFlags &Flags) {
  Call.Flags = toolchain::withFlagsOfEnvironment(Call.Flags);
  if (Flags.Strict) {
    auto Expanded = toolchain::expandOptionsFiles(Call.Flags, Call.Folder);
    if (!Expanded)
      return Expanded.takeError();
    Call.Flags = toolchain::strictFlags(*Expanded);
  }
  Call.Flags.insert(Call.Flags.begin(), Flags.Extra.begin(), Flags.Extra.end());
  Call.Flags.insert(Call.Flags.begin(), "-DKSPLIT_CHECK_TOKEN=" + Flags.Token);
  Command Result = Call.command();
  Result.Environment = {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="};
  return Result;
}

llvm::Expected<Arguments> PassCompiler::install(const std::string &Folder,
                                                const PassFlags &Flags) {
  for (const char *Name : {"calls", "failures"})
    std::ignore = llvm::sys::fs::remove_directories(joinPath(Folder, Name));
  if (llvm::Error Failure =
          writeFile(joinPath(Folder, "settings"), archived(Flags)))
    return Failure;
  auto Environment = toolchain::interceptNvcc();
  if (Environment)
    Environment->push_back("KSPLIT_PASS=" + Folder);
  return Environment;
}

CallLog PassCompiler::readLog(const std::string &Folder) {
  CallLog Log;
  for (const std::string &Path : filesAt(joinPath(Folder, "calls")))
    // A launcher that was killed may have left its draft.
    if (std::string Bytes = readFileOrNothing(Path);
        Path.ends_with(toolchain::digest({Bytes})))
      ArchiveReader(Bytes).all(Log.Calls.emplace_back());
  Log.HasFailure = llvm::sys::fs::exists(joinPath(Folder, "failures"));
  return Log;
}

std::optional<PassCompiler> PassCompiler::find() {
  PassCompiler Found;
  Found.Folder = llvm::sys::Process::GetEnv("KSPLIT_PASS").value_or("");
  std::string Bytes =
      Found.Folder.empty()
          ? ""
          : readFileOrNothing(joinPath(Found.Folder, "settings"));
  if (Bytes.empty())
    return std::nullopt;
  ArchiveReader(Bytes).all(Found.Flags);
  return Found;
}

void PassCompiler::note(const NvccCall &Call) const {
  if (std::string Bytes = archived(Call); !Call.cudaSources().empty())
    llvm::consumeError(writeFile(
        joinPath(Folder, "calls/" + toolchain::digest({Bytes})), Bytes));
}

llvm::Expected<Streams>
PassCompiler::compileOnce(const NvccCall &Call, const FileTree &Inputs) const {
  Arguments Products = Call.dependencyFiles();
  Products.push_back(Call.object());
  if (Products.back().empty())
    return runApart(Call.command());
  std::string Key = toolchain::digest(
      toolchain::withFlagsOfEnvironment({archived(Call)}), Inputs.Files);
  auto Kept = [&](size_t Index) {
    return joinPath(Folder, "objects/" + Key + std::to_string(Index));
  };
  if (llvm::all_of(llvm::enumerate(Products), [&](const auto &Product) {
        auto Content =
            llvm::expectedToOptional(readFile(Kept(Product.index())));
        return Content &&
               !llvm::errorToBool(writeFile(Product.value(), *Content));
      }))
    return Streams();
  auto Ran = runApart(Call.command());
  if (Ran && Ran->Status == 0)
    for (auto [Index, Path] : llvm::enumerate(Products))
      if (auto Content = llvm::expectedToOptional(readFile(Path)))
        llvm::consumeError(writeFile(Kept(Index), *Content));
  return Ran;
}

llvm::Expected<Streams> PassCompiler::compile(const NvccCall &Call) const {
  FileTree Inputs = Call.inputs();
  // A link may compile device code too, and a checked kernel may call into any
  // relocatable file.
  bool NeedsFlags =
      !Flags.Token.empty() &&
      (Call.cudaSources().empty() || (Flags.Strict && Call.isRelocatable()) ||
       llvm::any_of(llvm::make_first_range(Inputs.Files),
                    rewrite::isRuntimeFile));
  Command Checking;
  if (llvm::Error Failure = commandInPass(Call, Flags).moveInto(Checking))
    return Failure;
  auto Ran = NeedsFlags ? runApart(Checking) : compileOnce(Call, Inputs);
  if (Ran && Ran->Status != 0)
    llvm::consumeError(writeFile(joinPath(Folder, "failures/some"), ""));
  return Ran;
}

} // namespace ksplit::measure
