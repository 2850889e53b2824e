// The command line.
#ifndef KSPLIT_TOOLS_OPTIONS_H
#define KSPLIT_TOOLS_OPTIONS_H

#include "search/Planner.h"
#include "toolchain/Compilations.h"
#include <variant>

namespace ksplit::tool {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, NothingChecked = 3 };
enum class Subcommand { Report, Split, Validate, Tune };
enum class Format { Text, Json, Html };

/// Of --warnings-as-errors. The last that matches counts.
struct WarningRule {
  llvm::GlobPattern Names;
  bool IsError;
};

struct Options {
  Subcommand Command = Subcommand::Report;
  toolchain::SourceSelection Sources;
  search::Wishes Asked;
  Format Output = Format::Text;
  bool IsQuiet = false;
  std::vector<WarningRule> WarningRules;
  /// Empty if there is none.
  std::string ConfigurationFile;
  /// With none of these, `split` writes in place.
  std::string OutFolder;
  bool Diff = false;
  std::string FixesFile;
  std::string BuildStepFolder;
  bool Undoes = false;

  bool IsInteractive = false;
  std::string Args;
  std::string Build;
  std::string Run;
  unsigned TimeoutSeconds = 0;
  unsigned BudgetSeconds = 0;
  /// Empty for the one in the root, which need not exist.
  std::string PlanFile;
  std::string StepsFolder;

  bool isError(const Diagnostic &Warning) const;
};

/// The status if nothing is left to do, with its cause printed. --help and
/// --version end the process.
std::variant<Options, ExitStatus>
parseOptions(llvm::ArrayRef<const char *> Words);

int report(const Options &Given);
int split(const Options &Given);
int validate(const Options &Given);
int tune(const Options &Given);

} // namespace ksplit::tool

#endif
