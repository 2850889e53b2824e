// Preloaded into each process of a build. If that is nvcc, it becomes
// `ksplit nvcc` before nvcc's own code runs. See lib/toolchain/Interception.h.
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/auxv.h>
#include <unistd.h>

static bool isNvcc(const char *Path) {
  const char *Slash = std::strrchr(Path, '/');
  return Slash && std::strcmp(Slash, "/nvcc") == 0;
}

/// glibc gives a constructor the arguments of main.
[[gnu::constructor]] static void becomeLauncher(int Count, char **Words) {
  char *Launcher = std::getenv("KSPLIT_LAUNCHER");
  std::array<char, PATH_MAX> Program{};
  if (!Launcher || Count < 1 ||
      readlink("/proc/self/exe", Program.data(), Program.size() - 1) < 0 ||
      !isNvcc(Program.data()))
    return;
  // nvcc finds its toolkit by the path that it was started under.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto *Started = reinterpret_cast<char *>(getauxval(AT_EXECFN));
  if (auto **All =
          static_cast<char **>(std::calloc(Count + 2, sizeof *Words))) {
    All[0] = Launcher;
    All[1] = Started && isNvcc(Started) ? Started : Program.data();
    for (int Index = 1; Index < Count; ++Index)
      All[Index + 1] = Words[Index];
    execv(Launcher, All);
  }
  std::perror(Launcher);
  _exit(EXIT_FAILURE);
}
