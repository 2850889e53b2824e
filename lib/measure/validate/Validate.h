// Builds and runs the user's own program in checking form, and says for each
// kernel whether its split did what the original does.
#ifndef KSPLIT_MEASURE_VALIDATE_VALIDATE_H
#define KSPLIT_MEASURE_VALIDATE_VALIDATE_H

#include "search/Usage.h"
#include "support/Deadline.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "toolchain/Nvcc.h"

namespace ksplit::measure {

class Workshop;

struct ValidationRequest {
  std::string Root;
  /// All the given sources, host-only ones too.
  std::vector<toolchain::Compilation> Sources;
  /// The objects and archives that followed `--`.
  Arguments LinkInputs;
  /// The split tree in checking form, with its ksplit_runtime folder.
  FileContents Changes;
  /// The names that the wrappers pass to ksplit2::Plan.
  std::vector<std::string> Kernels;
  /// --args, --build and --run; empty if absent.
  std::string Args, Build, Run;
  unsigned Jobs = 0;
  /// For each run of the program. Zero for no limit.
  unsigned TimeoutSeconds = 0;
  /// --steps: the builds go here, for the user to run. Empty to run them now.
  std::string StepsFolder;
  /// Differs if any source does.
  uint64_t SourceDigest = 0;

  /// The wrappers compare candidates, and the program's own end is of no
  /// interest.
  bool Tunes = false;
  /// The winners are timed again on parts of the grid.
  bool Shrinks = false;
  /// The wrappers have no stages, and the run only shows how they are used.
  bool Profiles = false;
  /// Without the strict pass, a verdict shows only gross faults.
  bool IsStrict = true;
  /// For nvcc, in every pass.
  Arguments ExtraFlags;
  /// The program is ended after this many checks. Zero if unknown.
  uint64_t EnoughChecks = 0;
  /// Builds and runs are ended then, and what they found so far counts.
  ksplit::Deadline Deadline;
  /// For --build: where the passes take turns. Without it, each has its own.
  std::shared_ptr<Workshop> Shop;
  /// The Sources were learned from that build, so it finds its nvcc by itself.
  bool IsLearned = false;
};

/// In rising order of concern, once a kernel has been checked at all.
enum class Verdict {
  NotChecked,
  Identical,
  WithinRounding,
  WithinNoise,
  Different
};

/// Medians over several runs of one launch.
struct Timing {
  double OriginalMilliseconds = 0;
  double SplitMilliseconds = 0;
  uint64_t Threads = 0;
  /// The wrapper would run the original at this size.
  bool BelowThreshold = false;
  /// The larger distance between quartiles, as a share of its median.
  double Spread = 0;
  /// Only from `tune`, and empty if there is one stage.
  std::vector<double> StageMilliseconds;
  /// The smallest part of the grid down to which the split won. Zero if it
  /// lost.
  uint64_t LeastThreads = 0;
  unsigned BlockThreads = 0;
  unsigned Multiprocessors = 0;
  /// Smaller parts of its grid were timed too.
  bool WasShrunk = true;

  double speedUp() const { return OriginalMilliseconds / SplitMilliseconds; }
};

/// What one build of the program showed about one kernel.
struct PassResult {
  Verdict Result = Verdict::NotChecked;
  /// Why nothing was checked, or where the two versions differ.
  std::string Detail;
  /// The largest distance between split and original, and between two runs of
  /// the original.
  uint64_t Ulps = 0;
  uint64_t NoiseUlps = 0;
  uint64_t Launches = 0;
  uint64_t Checked = 0;
  /// Of the checked launches, those too small for the wrapper to split.
  uint64_t BelowThreshold = 0;
  uint64_t MostBatches = 0;
  /// Launches at which the wrapper runs the original, by reason.
  std::map<std::string, uint64_t> RanOriginal;
  /// Sampled launches that proved nothing, by reason.
  std::map<std::string, uint64_t> Unchecked;
  /// Of the checked launch that the original spent longest in.
  std::optional<Timing> Times;
  std::vector<Timing> AllTimes;
};

struct KernelValidation {
  std::string Name;
  Verdict Result = Verdict::NotChecked;
  std::string Detail;
  PassResult Strict;
  PassResult UserFlags;
};

struct Validation {
  std::vector<KernelValidation> Kernels;
  /// The GPU's name. Empty if no launch was checked.
  std::string Device;
  /// There is no GPU: both versions were compiled, and nothing ran.
  bool CompiledOnly = false;
  /// The program exited with an error of its own after launches were checked,
  /// or was ended as it stalled.
  std::optional<Diagnostic> Warning;
  /// With --steps: the script that has yet to be run. There is no result then.
  std::string Pending;
  bool RanOutOfTime = false;
  /// By kernel, the launches that proved anything. Empty unless the program is
  /// one process.
  std::map<std::string, uint64_t> Checks;
  /// Of a run that profiles: the kernels that were launched.
  search::Usage Seen;
};

/// Fails if the program cannot be built, or if it fails for a reason that is
/// not a mismatch. Several threads may call it; their programs take turns.
llvm::Expected<Validation> validate(const ValidationRequest &Request);

/// 0, or 1 for a mismatch, or 3 if nothing could be checked.
int exitStatus(const Validation &Result);

/// A cluster's login node has no GPU, yet a launcher in \p Run reaches one.
bool mayRunElsewhere(llvm::StringRef Run);

} // namespace ksplit::measure

#endif
