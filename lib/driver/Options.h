// What a run of ksplit is asked to do.
#ifndef KSPLIT_DRIVER_OPTIONS_H
#define KSPLIT_DRIVER_OPTIONS_H

#include "search/Planner.h"
#include "toolchain/Compilations.h"

namespace ksplit::measure {
class Workshop;
} // namespace ksplit::measure

namespace ksplit::driver {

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
  /// Set in the launcher's child, which leaves a LaunchStep there.
  std::string LaunchStepFile;
  bool Undoes = false;

  bool IsInteractive = false;
  std::string Args;
  std::string Build;
  std::string Run;
  unsigned TimeoutSeconds = 0;
  /// Empty for the one in the root, which need not exist.
  std::string PlanFile;
  std::string StepsFolder;

  /// Where --build runs, if it is given.
  std::shared_ptr<measure::Workshop> Shop;
  /// The files and their flags come from that build.
  bool LearnsFromBuild = false;

  bool isInBuild() const {
    return !BuildStepFolder.empty() || !LaunchStepFile.empty();
  }
  bool isError(const Diagnostic &Warning) const;
};

} // namespace ksplit::driver

#endif
