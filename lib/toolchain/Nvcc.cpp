#include "toolchain/Nvcc.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <mutex>

namespace ksplit::toolchain {
namespace {

unsigned leadingNumber(llvm::StringRef Text) {
  unsigned Number = 0;
  Text.consumeInteger(10, Number);
  return Number;
}

/// What follows \p Prefix in the first word that starts with it.
llvm::StringRef valueAfter(const Arguments &Words, llvm::StringRef Prefix) {
  for (llvm::StringRef Word : Words)
    if (Word.consume_front(Prefix))
      return Word;
  return "";
}

Arguments preprocessorFlags(const Arguments &Words) {
  Arguments Result;
  for (size_t Index = 0; Index < Words.size(); ++Index)
    for (llvm::StringRef Name : {"-D", "-U", "-I", "-isystem", "-include"}) {
      llvm::StringRef Value = Words[Index];
      if (!Value.consume_front(Name))
        continue;
      if (Value.empty() && Index + 1 < Words.size())
        Value = Words[++Index];
      llvm::append_values(Result, Name.str(), Value.str());
      break;
    }
  return Result;
}

} // namespace

llvm::Expected<std::string> findNvcc() {
  std::string Name = llvm::sys::Process::GetEnv("CUDACXX").value_or("nvcc");
  auto Path = llvm::sys::findProgramByName(Name.empty() ? "nvcc" : Name);
  if (!Path || !llvm::sys::fs::can_execute(*Path))
    return fail("no-nvcc", "cannot find '" + Name + "'",
                "install the CUDA Toolkit and put nvcc on the PATH, or name "
                "it in CUDACXX");
  return *Path;
}

llvm::Expected<Implied> parseDryRun(llvm::StringRef Output) {
  Implied Result;
  Arguments LastDevicePass;
  for (llvm::StringRef Line : llvm::split(Output, '\n')) {
    if (!Line.consume_front("#$ "))
      continue;
    if (Line.consume_front("_HERE_="))
      Result.ToolkitFolder = parentPath(Line);
    Arguments Words = splitWords(Line);
    if (Words.empty())
      continue;
    llvm::StringRef Program = Words.front();
    if (llvm::is_contained(Words, "-E") &&
        !valueAfter(Words, "-D__CUDA_ARCH__=").empty())
      LastDevicePass = Words;
    llvm::StringRef Virtual = valueAfter(Words, "compute_");
    if (Program.ends_with("cicc") &&
        leadingNumber(Virtual) >= leadingNumber(Result.VirtualArchitecture)) {
      Result.VirtualArchitecture = Result.Architecture = Virtual;
      Result.Preprocessor = preprocessorFlags(LastDevicePass);
      Result.HostCompiler =
          LastDevicePass.empty() ? "" : LastDevicePass.front();
      Result.Standard = "c++" + valueAfter(Words, "--c++").str();
      Result.Relocatable = llvm::is_contained(Words, "--device-c");
    }
    llvm::StringRef Real = valueAfter(Words, "-arch=sm_");
    if (Program.ends_with("ptxas") &&
        leadingNumber(Real) > leadingNumber(Result.Architecture))
      Result.Architecture = Real;
  }
  if (Result.Preprocessor.empty())
    return fail("flags", "with these flags nvcc compiles no device code");
  Result.Version =
      100 * leadingNumber(
                valueAfter(Result.Preprocessor, "__CUDACC_VER_MAJOR__=")) +
      leadingNumber(valueAfter(Result.Preprocessor, "__CUDACC_VER_MINOR__="));
  return Result;
}

/// The files of one target all have the same answers.
static llvm::Expected<Outcome> askOnce(const Command &Question) {
  static std::mutex Lock;
  static std::map<std::pair<Arguments, std::string>, Outcome> Known;
  std::pair Key(Question.Words, Question.Folder);
  if (std::scoped_lock Hold(Lock); Known.contains(Key))
    return Known[Key];
  auto Ran = run(Question);
  if (std::scoped_lock Hold(Lock); Ran)
    Known[Key] = *Ran;
  return Ran;
}

llvm::Expected<Implied> askNvcc(const Compilation &How) {
  Command DryRun{{How.Nvcc, "--dryrun"}, How.Folder};
  llvm::append_range(DryRun.Words, How.Flags);
  llvm::append_values(DryRun.Words, "-x", "cu", "-c", "source.cu");
  auto Ran = askOnce(DryRun);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status != 0)
    return fail(
        {{How.Source},
         "flags",
         "nvcc rejects the flags: " + llvm::StringRef(Ran->Output).trim().str(),
         ""});
  auto Settings = parseDryRun(Ran->Output);
  if (!Settings)
    return Settings;
  if (auto Folder = llvm::expectedToOptional(askOnce(
          {{Settings->HostCompiler, "-print-file-name=include"}, How.Folder}));
      Folder && Folder->Status == 0)
    Settings->HostHeaders = llvm::StringRef(Folder->Output).trim();
  return Settings;
}

} // namespace ksplit::toolchain
