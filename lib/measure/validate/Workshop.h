// The copy of the root in which the user's --build and --run take place. It is
// built whole once. After that, a build redoes only what its changes reach.
#ifndef KSPLIT_MEASURE_VALIDATE_WORKSHOP_H
#define KSPLIT_MEASURE_VALIDATE_WORKSHOP_H

#include "measure/validate/PassCompiler.h"
#include <filesystem>

namespace ksplit::measure {

/// What one build in a Workshop is to make.
struct BuildOrder {
  /// By their paths in the root. Those of earlier builds are taken back.
  FileContents Changes;
  PassFlags Flags;
  /// NAME=VALUE, for the build and its runs.
  Arguments Environment;
  Deadline Until;
};

class Workshop {
public:
  /// \p Script is for `sh -c`.
  Workshop(std::string Folder, std::string Root, std::string Script);
  /// In a folder that goes with it.
  static llvm::Expected<std::shared_ptr<Workshop>>
  temporary(const std::string &Root, const std::string &Script);

  const std::string &mirror() const { return Mirror; }
  /// The current folder's place in the mirror. The user's commands never run
  /// outside it, where they would build and run the original.
  std::string workingFolder() const;

  llvm::Expected<Outcome> build(const BuildOrder &Order);
  /// What nvcc was asked in the first build, with the mirror's paths.
  const std::vector<toolchain::NvccCall> &calls() const { return Calls; }

  /// In the last build's environment, as \p Words may build too. The files that
  /// it adds or changes in the mirror are then put back as they were.
  /// \p Seconds gets the time of the command alone.
  llvm::Expected<Outcome> runClean(Arguments Words, double *Seconds = nullptr);

private:
  using Times = std::map<std::string, std::filesystem::file_time_type>;

  llvm::Error startAfresh(const FileContents &Changes);
  llvm::Error update(const FileContents &Changes);
  llvm::Expected<Outcome> runScript(const BuildOrder &Order);
  /// Whether the last build compiled all of the first one's sources again.
  bool hasRedoneAll() const;
  Times listFiles() const;
  std::string copyOf(const std::string &Path) const;

  std::optional<TemporaryFolder> Owned;
  std::string Folder;
  std::string Root;
  std::string Script;
  std::string Mirror;

  std::vector<toolchain::NvccCall> Calls;
  /// The paths of the last build's changes.
  std::set<std::string> Changed;
  Arguments Environment;
  /// The mirror has been built, and its build follows the files' times.
  bool MayUpdate = false;
  bool NeedsFreshMirrors = false;
  Arguments Surroundings;
};

/// Links what lies around \p Root to the same place around \p Mirror, so that a
/// path such as ../data leads where it did. Returns the links.
Arguments linkSurroundings(std::string Root, std::string Mirror);

} // namespace ksplit::measure

#endif
