// The command line.
#ifndef KSPLIT_TOOLS_OPTIONS_H
#define KSPLIT_TOOLS_OPTIONS_H

#include "search/Planner.h"
#include "toolchain/Compilations.h"

namespace ksplit::tool {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, NothingChecked = 3 };
enum class Subcommand { Report, Split, Validate, Tune };
enum class Format { Text, Json };

struct Options {
  Subcommand Command = Subcommand::Report;
  toolchain::SourceSelection Sources;
  search::Wishes Asked;
  Format Output = Format::Text;
  std::string OutFolder;
  bool Diff = false;
  std::string Args;
  std::string Build;
  std::string Run;
  unsigned TimeoutSeconds = 0;
  unsigned BudgetSeconds = 0;
  /// Empty for the one in the root, which need not exist.
  std::string PlanFile;
  std::string StepsFolder;
};

/// Prints the cause of wrong usage. --help and --version end the process.
std::optional<Options> parseOptions(llvm::ArrayRef<const char *> Words);

int report(const Options &Given);
int split(const Options &Given);
int validate(const Options &Given);
int tune(const Options &Given);

} // namespace ksplit::tool

#endif
