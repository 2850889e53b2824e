#include "rewrite/Callables.h"
#include "emit/Writer.h"
#include "rewrite/Runtime.h"
#include "support/RuntimeNames.h"

namespace ksplit::rewrite {
using namespace model;

static void includeDescription(const Insertion &At, const std::string &Name,
                               const TreeSettings &Settings, emit::Edits &Out) {
  std::string Header = joinPath(runtimeIn(Settings.Root), "libraries/" + Name);
  std::string Lines =
      "#include \"" + relativePath(Header, parentPath(At.File)) + "\"\n";
  if (Settings.MapsLines) {
    unsigned Line = Out.original(At.File).take_front(At.Offset).count('\n') + 1;
    Lines += emit::lineDirective({At.File, Line}) + "\n";
  }
  Out.insert(At.File, At.Offset, Lines);
}

std::vector<Diagnostic> routeCallable(const Callable &Runs,
                                      const TreeSettings &Settings,
                                      emit::Edits &Out) {
  for (const Insertion &Tag : Runs.Tags)
    Out.insert(Tag.File, Tag.Offset, Tag.Text);
  std::vector<Diagnostic> Warnings;
  for (const LibraryCall &Call : Runs.Calls) {
    if (Call.Obstacle) {
      Warnings.push_back(*Call.Obstacle);
    } else if (!llvm::all_of(Call.Includes,
                             [&](const Insertion &At) {
                               return isWithin(At.File, Settings.Root);
                             }) ||
               !isWithin(Call.Where.File, Settings.Root)) {
      Warnings.push_back(
          {Call.Where, Problem::Launch,
           "this call is outside the root, and runs the original",
           "name a folder that holds it with --root"});
    } else {
      Out.route(Call, runtimeMacro("CALL"));
      for (const Insertion &At : Call.Includes)
        includeDescription(At, Runs.Description, Settings, Out);
    }
  }
  return Warnings;
}

} // namespace ksplit::rewrite
