#include "toolchain/Nvcc.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "toolchain/Flags.h"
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

/// What follows -o, or nothing.
llvm::StringRef outputOf(const Arguments &Words) {
  auto Flag = llvm::find(Words, "-o");
  return Words.end() - Flag > 1 ? llvm::StringRef(Flag[1]) : "";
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
    return fail(Problem::NoNvcc, "cannot find '" + Name + "'",
                "install the CUDA Toolkit and put nvcc on the PATH, or name "
                "it in CUDACXX");
  return *Path;
}

llvm::Expected<Implied> parseDryRun(llvm::StringRef Output) {
  Implied Result;
  std::vector<Arguments> Commands;
  for (llvm::StringRef Line : llvm::split(Output, '\n')) {
    if (!Line.consume_front("#$ "))
      continue;
    if (Line.consume_front("_HERE_="))
      Result.ToolkitFolder = parentPath(Line);
    else if (Arguments Words = splitWords(Line); !Words.empty())
      Commands.push_back(std::move(Words));
  }
  // Only their files tie the commands together: with -t they come in any order.
  auto Readers = [&](llvm::StringRef Program, const Arguments &Writer) {
    return llvm::make_filter_range(
        Commands, [&, Program](const Arguments &Words) {
          return llvm::StringRef(Words.front()).ends_with(Program) &&
                 llvm::is_contained(Words, outputOf(Writer));
        });
  };
  std::vector<std::pair<DevicePass, const Arguments *>> Passes;
  for (const Arguments &Words : Commands)
    if (llvm::is_contained(Words, "-E") && !outputOf(Words).empty())
      for (const Arguments &Cicc : Readers("cicc", Words)) {
        llvm::StringRef Virtual = valueAfter(Cicc, "compute_");
        // The source file stands just before the -o.
        Passes.emplace_back(
            DevicePass{Virtual.str(),
                       leadingNumber(Virtual),
                       {Words.begin(), std::prev(llvm::find(Words, "-o"))}},
            &Cicc);
      }
  if (Passes.empty())
    return fail(Problem::Flags,
                "with these flags nvcc compiles no device code");
  std::ranges::sort(Passes, std::greater(), [](const auto &Each) {
    return std::tie(Each.first.Number, Each.first.Architecture);
  });
  llvm::append_range(Result.Passes, llvm::make_first_range(Passes));

  const auto &[Newest, Cicc] = Passes.front();
  Result.VirtualArchitecture = Result.Architecture = Newest.Architecture;
  Result.Preprocessor = preprocessorFlags(Newest.Preprocessor);
  Result.HostCompiler = Newest.Preprocessor.front();
  Result.Standard = "c++" + valueAfter(*Cicc, "--c++").str();
  Result.Relocatable = llvm::is_contained(*Cicc, "--device-c");
  for (const Arguments &Ptxas : Readers("ptxas", *Cicc))
    if (llvm::StringRef Real = valueAfter(Ptxas, "-arch=sm_");
        leadingNumber(Real) > leadingNumber(Result.Architecture))
      Result.Architecture = Real;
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

/// Lists the macros after builtins_probe.h.
static Command probeOf(const Implied &Settings, const Compilation &How) {
  Command Listing{{}, How.Folder, {}, How.Until};
  const Arguments &Words = Settings.Passes.front().Preprocessor;
  for (size_t Index = 0; Index < Words.size(); ++Index)
    if (Words[Index] == "-include")
      ++Index;
    else
      Listing.Words.push_back(Words[Index]);
  llvm::append_values(Listing.Words, "-dM", "-w",
                      installedPath("share/ksplit/builtins_probe.h"));
  return Listing;
}

bool hasBuiltin(const Implied &Settings, const Compilation &How,
                llvm::StringRef Name) {
  Command Listing = probeOf(Settings, How);
  Listing.Words.push_back("-D__ksplit_asked=" + Name.str());
  auto Ran = llvm::expectedToOptional(askOnce(Listing));
  return Ran && llvm::StringRef(Ran->Output).contains("__ksplit_found");
}

static llvm::Error addPredefined(Implied &Settings, const Compilation &How) {
  auto Ran = askOnce(probeOf(Settings, How));
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status != 0)
    return fail({{How.Source},
                 Problem::Flags,
                 "the host compiler rejects the flags: " +
                     llvm::StringRef(Ran->Output).trim().str(),
                 ""});
  for (llvm::StringRef Line : llvm::split(Ran->Output, '\n'))
    if (Line.consume_front("#define __ksplit_lacks"))
      Settings.LackedBuiltins.emplace(Line.trim());
    else if (Line.consume_front("#define "))
      Settings.Predefined.emplace(Line.split(' ').first,
                                  Line.split(' ').second);
  return llvm::Error::success();
}

llvm::Expected<Implied> askNvcc(const Compilation &How) {
  Command DryRun{{How.Nvcc, "--dryrun"}, How.Folder, {}, How.Until};
  // The dry run of nvcc 12.4 fails with several threads.
  llvm::append_range(DryRun.Words, withoutThreads(How.Flags));
  llvm::append_values(DryRun.Words, "-x", "cu", "-c", "source.cu");
  auto Ran = askOnce(DryRun);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status != 0)
    return fail(
        {{How.Source},
         Problem::Flags,
         "nvcc rejects the flags: " + llvm::StringRef(Ran->Output).trim().str(),
         ""});
  auto Settings = parseDryRun(Ran->Output);
  if (!Settings)
    return Settings;
  if (auto Folder = llvm::expectedToOptional(askOnce(
          {{Settings->HostCompiler, "-print-file-name=include"}, How.Folder}));
      Folder && Folder->Status == 0)
    Settings->HostHeaders = llvm::StringRef(Folder->Output).trim();
  for (const std::string &Word : Settings->Preprocessor)
    if (!Word.starts_with("-") &&
        llvm::sys::fs::exists(
            joinPath(canonicalPath(Word, How.Folder), "cuda_runtime.h")))
      Settings->ToolkitHeaders = canonicalPath(Word, How.Folder);
  // Debian has them where the host compiler looks anyway.
  if (Settings->ToolkitHeaders.empty())
    Settings->ToolkitHeaders = "/usr/include";
  if (llvm::Error Failure = addPredefined(*Settings, How))
    return Failure;
  return Settings;
}

} // namespace ksplit::toolchain
