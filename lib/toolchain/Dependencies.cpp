#include "toolchain/Dependencies.h"
#include "support/Files.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace ksplit::toolchain {

std::string forMake(llvm::StringRef Path) {
  std::string Word;
  for (char Character : Path) {
    if (Character == ' ' || Character == '#' || Character == '$')
      Word += Character == '$' ? '$' : '\\';
    Word += Character;
  }
  return Word;
}

std::string editDependencies(llvm::StringRef Rules,
                             const DependencyEdits &Edits) {
  auto [Target, Rest] = Rules.split(" : ");
  if (Rest.empty() || Target.contains('\n'))
    return Rules.str();
  std::string Copy = forMake(Edits.Copy);
  auto Named = [&](const std::string &Word) {
    return Edits.Base.empty() ? Word : relativePath(Word, forMake(Edits.Base));
  };
  llvm::SetVector<std::string, Arguments, std::set<std::string>> Paths;
  for (bool GoesOn = true; GoesOn;) {
    llvm::StringRef Path;
    std::tie(Path, Rest) = Rest.split('\n');
    GoesOn = Path.consume_back("\\");
    Path = Path.trim();
    bool IsCopy = !Copy.empty() && Path.consume_front(Copy);
    // nvcc also lists what a #line names.
    if (!IsCopy)
      Paths.insert(Path.starts_with("/") &&
                           isWithin(Path, forMake(Edits.Original))
                       ? Named(Path.str())
                       : Path.str());
    else if (!Path.contains(Edits.Dropped))
      Paths.insert(Named(joinPath(forMake(Edits.Original), Path)));
  }
  // With -MP, empty rules follow for all but the source.
  size_t FirstOptional = Rest.trim().empty() ? Paths.size() : 1;
  for (const std::string &Path : Edits.Added)
    Paths.insert(Named(forMake(Path)));
  std::string Text =
      Target.str() + " : " + llvm::join(Paths, " \\\n    ") + "\n";
  for (const std::string &Path : llvm::drop_begin(Paths, FirstOptional))
    Text += "\n" + Path + ":\n";
  return Text;
}

} // namespace ksplit::toolchain
