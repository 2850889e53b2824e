// The launcher's part in a build that a Workshop runs. It notes each call,
// gives the files under check the pass's flags, and compiles no other file
// twice.
#ifndef KSPLIT_MEASURE_VALIDATE_PASSCOMPILER_H
#define KSPLIT_MEASURE_VALIDATE_PASSCOMPILER_H

#include "support/Streams.h"
#include "toolchain/NvccCall.h"
#include <optional>

namespace ksplit::measure {

struct PassFlags {
  bool Strict = false;
  /// Empty in a build that checks nothing.
  std::string Token;
  Arguments Extra;
  /// The launcher splits, as in the user's own build.
  bool Splits = false;
};

/// \p Call with the flags of a pass. Those that the environment adds are folded
/// in: NVCC_APPEND_FLAGS has no way to take back --use_fast_math.
llvm::Expected<Command> commandInPass(toolchain::NvccCall Call,
                                      const PassFlags &Flags);

struct CallLog {
  /// Those that compile CUDA sources.
  std::vector<toolchain::NvccCall> Calls;
  bool HasFailure = false;
};

class PassCompiler {
public:
  /// Starts a new log in \p Folder, and returns the environment of a build.
  static llvm::Expected<Arguments> install(const std::string &Folder,
                                           const PassFlags &Flags);
  static CallLog readLog(const std::string &Folder);

  /// In the launcher. Nothing unless it runs in such an environment.
  static std::optional<PassCompiler> find();

  bool splits() const { return Flags.Splits; }
  void note(const toolchain::NvccCall &Call) const;
  llvm::Expected<Streams> compile(const toolchain::NvccCall &Call) const;

private:
  llvm::Expected<Streams> compileOnce(const toolchain::NvccCall &Call,
                                      const FileTree &Inputs) const;

  std::string Folder;
  PassFlags Flags;
};

} // namespace ksplit::measure

#endif
