// Takes out of a file what ksplit wrote into it, and keeps the user's later
// edits. lib/emit/Tree.cpp and lib/emit/LaunchSites.cpp write these forms.
#ifndef KSPLIT_FRONTEND_RESTORATION_H
#define KSPLIT_FRONTEND_RESTORATION_H

#include "model/Unit.h"

namespace ksplit::frontend {

struct Restoration {
  std::string Text;
  std::vector<model::Generated> Removed;
};

/// The lines before generated \p Code, by which an edit of it shows.
std::string openingComment(llvm::StringRef Kernel, llvm::StringRef Fingerprints,
                           llvm::StringRef Code);

/// Nothing if ksplit has not written to the file. \p Path is for messages.
llvm::Expected<std::optional<Restoration>> restore(const std::string &Path,
                                                   llvm::StringRef Text);

} // namespace ksplit::frontend

#endif
