// One build of the user's program, in a temporary folder of its own.
#ifndef KSPLIT_MEASURE_VALIDATE_PASS_H
#define KSPLIT_MEASURE_VALIDATE_PASS_H

#include "measure/validate/Validate.h"

namespace ksplit::measure {

struct Pass {
  std::string Folder;
  /// The copy of the root, somewhere below Folder.
  std::string Mirror;
  /// A binary reports this only if it was compiled with this pass's flags.
  std::string Token;
  /// "the split with -fmad=false", for messages.
  std::string Description;
  bool Strict = false;
  /// With --build: the owner of the Mirror, and what it is to put in.
  std::shared_ptr<Workshop> Shop;
  FileContents Changes;

  std::string program() const { return joinPath(Folder, "program"); }
  std::string results() const { return joinPath(Folder, "results"); }
  /// Written by a program that cannot load the checker.
  std::string loadError() const { return joinPath(Folder, "load-error"); }
  /// Holds the number of checks after which the program is ended.
  std::string enough() const { return joinPath(Folder, "enough"); }
};

enum class PassKind { Original, Strict, UserFlags };

/// Writes nothing. The same arguments give the same pass.
Pass passIn(llvm::StringRef Workspace, PassKind Kind, llvm::StringRef Root);

/// Makes the pass's folder, and its mirror if there is no --build. The build
/// will load the checker from \p Checker.
llvm::Expected<Pass> preparePass(const ValidationRequest &Request,
                                 PassKind Kind, llvm::StringRef Workspace,
                                 llvm::StringRef Checker);

/// The copy of \p Path, or the path itself if the mirror has none.
std::string inMirror(const Pass &Build, llvm::StringRef Root,
                     llvm::StringRef Path);

} // namespace ksplit::measure

#endif
