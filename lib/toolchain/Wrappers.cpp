#include "toolchain/Wrappers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace ksplit::toolchain {

namespace {

bool isOneOf(llvm::StringRef Word, llvm::StringRef Names) {
  return llvm::is_contained(llvm::split(Names, ' '), Word);
}

/// nvcc's short flags with no value, beyond those that Flags.cpp knows.
constexpr llvm::StringLiteral DeviceSwitches =
    "-extended-lambda -expt-extended-lambda -expt-relaxed-constexpr "
    "-use_fast_math -extra-device-vectorization -restrict -res-usage "
    "-src-in-ptx -allow-unsupported-compiler -forward-unknown-to-host-compiler "
    "-g -G -w";

bool isForNvcc(llvm::StringRef Word) {
  if (Word.starts_with("--"))
    return !isOneOf(Word.split('=').first,
                    "--sysroot --coverage --param --gcc-toolchain --target");
  return !Word.starts_with("-") ||
         isOneOf(Word.take_front(2), "-D -U -I -L -l") ||
         isOneOf(Word, DeviceSwitches);
}

bool showsNvcc(llvm::ArrayRef<std::string> Flags) {
  // Apple's compilers have an -arch of their own.
  static const llvm::Regex Target(
      " (-arch|--gpu-architecture)[= ](sm_|compute_|native|all)| "
      "(-gencode|--generate-code)[= ]| "
      "--?(expt-)?(extended-lambda|relaxed-constexpr) ");
  return Target.match(" " + llvm::join(Flags, " ") + " ");
}

/// The last before the flags, as a launcher may come first.
std::string hostCompilerIn(llvm::ArrayRef<std::string> Programs) {
  static const llvm::Regex Compiler(
      "\\+\\+(-[0-9.]+)?$|^(icpc|icpx|CC|mpicxx)$");
  for (const std::string &Program : llvm::reverse(Programs))
    if (Compiler.match(llvm::sys::path::filename(Program)))
      return Program;
  return "";
}

Arguments sortOut(llvm::ArrayRef<std::string> Words) {
  static const llvm::Regex Level("^-O[0-3]$");
  Arguments Flags;
  // nvcc takes each of these only once.
  std::string Optimization;
  std::string Standard;
  auto ToHost = [&](llvm::StringRef Word) {
    Flags.push_back("-Xcompiler=" + llvm::join(llvm::split(Word, ','), "\\,"));
  };
  while (!Words.empty()) {
    llvm::StringRef Word = Words.consume_front();
    llvm::StringRef Bare = Word.ltrim('-');
    if (Word.starts_with("-O")) {
      Optimization = Level.match(Word) ? Word : "-O2";
    } else if (Word.starts_with("-") && Bare.starts_with("std=")) {
      Standard = "-std=c++" + Bare.rsplit('+').second.str();
    } else if ((Word.starts_with("-W") && !Word.starts_with("-Wp,")) ||
               Word.starts_with("-pedantic")) {
      // Warnings change no code, and nvcc's own output would draw some.
    } else if (Word.starts_with("-isystem/")) {
      llvm::append_values(Flags, "-isystem",
                          Word.drop_front(strlen("-isystem")).str());
    } else if (isOneOf(
                   Word,
                   "-iquote -idirafter -imacros -isysroot --sysroot --param") &&
               !Words.empty()) {
      ToHost(Word);
      ToHost(Words.consume_front());
    } else if (unsigned Length = lengthOfKnownFlag(Word)) {
      Flags.push_back(Word.str());
      if (Length == 2 && !Words.empty())
        Flags.push_back(Words.consume_front());
    } else if (isForNvcc(Word)) {
      Flags.push_back(Word.str());
    } else {
      ToHost(Word);
    }
  }
  for (const std::string &Single : {Optimization, Standard})
    if (!Single.empty())
      Flags.push_back(Single);
  return Flags;
}

} // namespace

std::optional<Arguments> nvccFlagsBehind(llvm::ArrayRef<std::string> Command) {
  llvm::ArrayRef<std::string> Programs = Command.take_until(
      [](llvm::StringRef Word) { return Word.starts_with("-"); });
  llvm::ArrayRef<std::string> Words = Command.drop_front(Programs.size());
  bool IsWrapped = llvm::any_of(Programs, [](llvm::StringRef Program) {
    return llvm::sys::path::filename(Program) == "nvcc_wrapper";
  });
  if (IsWrapped ? llvm::is_contained(Words, "--host-only") : !showsNvcc(Words))
    return std::nullopt;
  std::string Host = hostCompilerIn(Programs);
  if (const char *Default = std::getenv("NVCC_WRAPPER_DEFAULT_COMPILER");
      Default && IsWrapped && Host.empty())
    Host = Default;
  Arguments Flags = sortOut(Words);
  if (!Host.empty() && llvm::none_of(Flags, [](llvm::StringRef Flag) {
        return isOneOf(Flag.split('=').first, "-ccbin --compiler-bindir");
      }))
    Flags.push_back("-ccbin=" + Host);
  Flags.push_back("-x=cu");
  return Flags;
}

} // namespace ksplit::toolchain
