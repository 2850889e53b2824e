#include "toolchain/Interception.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

namespace ksplit::toolchain {

static std::string atFrontOf(const std::string &Name,
                             const std::string &Entry) {
  std::string Others = llvm::sys::Process::GetEnv(Name).value_or("");
  return Name + "=" + Entry + (Others.empty() ? "" : ":" + Others);
}

llvm::Expected<Arguments> interceptNvcc() {
  constexpr const char *Name = "libksplit-intercept.so";
  std::string Folder = installedPath("lib/ksplit");
  if (!llvm::sys::fs::exists(joinPath(Folder, Name)))
    return fail(Problem::File, "there is no '" + joinPath(Folder, Name) + "'",
                "install the whole package");
  // A hit in ccache would start no nvcc, and give an object with no split.
  Arguments Settings = {"KSPLIT_LAUNCHER=" +
                            llvm::sys::fs::getMainExecutable(nullptr, nullptr),
                        "CCACHE_DISABLE=1"};
  // A blank ends a path in LD_PRELOAD, and has no escape.
  if (llvm::is_contained(Folder, ' '))
    llvm::append_values(Settings, atFrontOf("LD_LIBRARY_PATH", Folder),
                        atFrontOf("LD_PRELOAD", Name));
  else
    Settings.push_back(atFrontOf("LD_PRELOAD", joinPath(Folder, Name)));
  return Settings;
}

void endInterception() { unsetenv("KSPLIT_LAUNCHER"); }

} // namespace ksplit::toolchain
