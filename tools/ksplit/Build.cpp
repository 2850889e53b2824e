#include "Subcommands.h"
#include "driver/Planning.h"
#include "toolchain/Interception.h"

namespace ksplit::tool {

/// The build may change its folder.
static std::string withAbsolutePath(llvm::StringRef Option) {
  auto [Name, Value] = Option.split('=');
  return Name == "--plan" || Name == "--root"
             ? Name.str() + "=" + canonicalPath(Value)
             : Option.str();
}

int build(const Arguments &Words) {
  llvm::ArrayRef<std::string> Given = leadingOptions(Words);
  Command Build{llvm::ArrayRef(Words).drop_front(Given.size())};
  if (Build.Words.empty()) {
    failWith(fail(Problem::Usage, "name the command that builds the program",
                  "as in `ksplit build make -j8`"));
    return WrongUsage;
  }
  if (llvm::Error Failure =
          toolchain::interceptNvcc().moveInto(Build.Environment))
    return failWith(std::move(Failure));
  std::string Own = "KSPLIT_OPTIONS=";
  for (const std::string &Option : Given)
    Own += shellQuote(withAbsolutePath(Option)) + " ";
  if (!Given.empty())
    Build.Environment.push_back(Own);
  return failWith(become(std::move(Build)));
}

} // namespace ksplit::tool
