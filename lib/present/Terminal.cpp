#include "present/Terminal.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <iostream>

namespace ksplit::present {

static std::string inColour(const char *Code, llvm::StringRef Text) {
  return mayUseColour()
             ? ("\033[" + llvm::Twine(Code) + "m" + Text + "\033[0m").str()
             : Text.str();
}

std::optional<std::string> ask(const std::string &Question) {
  llvm::outs() << inColour("1;34", Question);
  llvm::outs().flush();
  std::string Line;
  if (!std::getline(std::cin, Line))
    return std::nullopt;
  return llvm::StringRef(Line).trim().str();
}

std::string coloured(llvm::StringRef Patch) {
  std::string Text;
  for (llvm::StringRef Line : llvm::split(Patch.rtrim('\n'), '\n')) {
    // The user's text must not steer the terminal.
    std::string Plain = Line.rtrim('\r').str();
    std::ranges::replace(Plain, '\033', '?');
    const char *Code = Line.starts_with("+++") || Line.starts_with("---") ? "1"
                       : Line.starts_with("+")                            ? "32"
                       : Line.starts_with("-")                            ? "31"
                       : Line.starts_with("@@") ? "36"
                                                : nullptr;
    Text += (Code ? inColour(Code, Plain) : Plain) + "\n";
  }
  return Text;
}

static bool runPager(llvm::StringRef Text) {
  std::string Pager = llvm::sys::Process::GetEnv("PAGER").value_or("less");
  auto Scratch = llvm::expectedToOptional(TemporaryFolder::create());
  if (!Scratch || Pager.empty())
    return false;
  std::string File = joinPath(Scratch->path(), "text");
  std::string Script = "export LESS=\"${LESS-FRX}\"; " + Pager;
  return !llvm::errorToBool(writeFile(File, Text)) &&
         llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", Script},
                                   std::nullopt, {File, std::nullopt, ""}) >= 0;
}

void page(llvm::StringRef Text) {
  llvm::outs().flush();
  if (!runPager(Text))
    llvm::outs() << Text;
}

} // namespace ksplit::present
