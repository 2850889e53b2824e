#include "measure/validate/Toolkit.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "toolchain/Cache.h"
#include "toolchain/Compiler.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"
#include <dlfcn.h>

namespace ksplit::measure {
namespace {

/// Sorted, so that libcupti.so comes before its numbered names.
Arguments entriesOf(llvm::StringRef Folder) {
  Arguments Entries;
  std::error_code Failure;
  for (llvm::sys::fs::directory_iterator Entry(Folder, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Entries.push_back(Entry->path());
  llvm::sort(Entries);
  return Entries;
}

std::string findCuptiLibrary(llvm::StringRef Prefix) {
  for (const char *Folder : {"lib64", "lib"})
    for (const std::string &File : entriesOf(joinPath(Prefix, Folder)))
      if (llvm::sys::path::filename(File).starts_with("libcupti.so"))
        return File;
  return "";
}

Arguments cuptiFlags(llvm::StringRef Toolkit) {
  Arguments Prefixes;
  if (auto Root = llvm::sys::Process::GetEnv("CUPTI_ROOT"))
    Prefixes.push_back(canonicalPath(*Root));
  llvm::append_values(Prefixes, Toolkit.str(),
                      joinPath(Toolkit, "extras/CUPTI"));
  llvm::append_range(Prefixes, entriesOf(joinPath(Toolkit, "targets")));
  for (const std::string &Prefix : Prefixes) {
    std::string Headers = joinPath(Prefix, "include");
    std::string Library = findCuptiLibrary(Prefix);
    if (!Library.empty() && llvm::sys::fs::exists(joinPath(Headers, "cupti.h")))
      return {"-isystem", Headers, "-L" + parentPath(Library),
              "-l:" + llvm::sys::path::filename(Library).str(),
              "-Xlinker=-rpath=" + parentPath(Library)};
  }
  // Debian's package puts it where the compiler looks anyway.
  return {"-lcupti"};
}

Arguments hostCompilerFlags(const Arguments &Flags) {
  Arguments Result;
  for (size_t Index = 0; Index < Flags.size(); ++Index) {
    llvm::StringRef Name = llvm::StringRef(Flags[Index]).split('=').first;
    if (Name != "-ccbin" && Name != "--compiler-bindir")
      continue;
    Result.push_back(Flags[Index]);
    if (Name == Flags[Index] && Index + 1 < Flags.size())
      Result.push_back(Flags[++Index]);
  }
  return Result;
}

/// These come before the standard library, and a folder of the user's may hold
/// a program named `compare`. Yet they may be how CUPTI is found.
void searchEnvironmentLast(Command &Build) {
  for (const char *Name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    std::string Folders = llvm::sys::Process::GetEnv(Name).value_or("");
    for (llvm::StringRef Folder : llvm::split(Folders, ':'))
      if (Folder.starts_with("/"))
        Build.Words.push_back("-Xcompiler=-idirafter," + shellQuote(Folder));
    Build.Environment.push_back(std::string(Name) + "=");
  }
}

} // namespace

bool hasGpu() {
  // Never closed: the driver leaves threads running.
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Driver)
    return false;
  auto *Init = reinterpret_cast<int (*)(unsigned)>(dlsym(Driver, "cuInit"));
  auto *GetCount =
      reinterpret_cast<int (*)(int *)>(dlsym(Driver, "cuDeviceGetCount"));
  int Count = 0;
  return Init && GetCount && Init(0) == 0 && GetCount(&Count) == 0 && Count > 0;
}

llvm::Error buildChecker(const toolchain::Compilation &Like,
                         llvm::StringRef Sources, llvm::StringRef Library) {
  auto Settings = toolchain::askNvcc(Like);
  if (!Settings)
    return Settings.takeError();
  // It has no device code, and uses the driver alone so as to leave the error
  // state of the program's runtime untouched.
  Command Build{{Like.Nvcc, "-std=c++17", "-O2", "-shared", "-cudart=none",
                 "-cudadevrt=none", "--no-device-link",
                 "-Xcompiler=-fPIC,-fvisibility=hidden,-pthread", "-lcuda"},
                Like.Folder,
                {},
                Like.Until};
  llvm::append_range(Build.Words, hostCompilerFlags(Like.Flags));
  llvm::append_range(Build.Words, cuptiFlags(Settings->ToolkitFolder));
  searchEnvironmentLast(Build);
  Arguments Inputs = {std::to_string(Settings->Version),
                      llvm::sys::getProcessTriple(),
                      llvm::sys::Process::GetEnv("NVCC_CCBIN").value_or("")};
  for (const std::string &File : entriesOf(Sources)) {
    if (File.ends_with(".cpp"))
      Build.Words.push_back(File);
    Inputs.push_back(readFileOrNothing(File));
  }
  llvm::append_range(Inputs, Build.Words);
  std::string Key = toolchain::digest(Inputs);
  if (std::optional<std::string> Cached = toolchain::recall(Key))
    return writeFile(Library, *Cached);

  llvm::append_values(Build.Words, "-o", Library.str());
  auto Built = run(Build);
  if (!Built)
    return Built.takeError();
  if (Built->Status == 0) {
    auto Built = readFile(Library);
    if (Built)
      toolchain::remember(Key, *Built);
    return Built.takeError();
  }
  return fail(Problem::Checker,
              "cannot build the checker library: " +
                  toolchain::firstError(Built->Output),
              "it needs the CUDA Toolkit's libcuda stub and CUPTI; if CUPTI is "
              "installed elsewhere, set CUPTI_ROOT to the folder with "
              "include/cupti.h");
}

} // namespace ksplit::measure
