// Takes out of a file what ksplit wrote into it, and keeps the user's later
// edits. lib/rewrite/Tree.cpp and lib/rewrite/LaunchSites.cpp write these
// forms.
#ifndef KSPLIT_REWRITE_UNDO_H
#define KSPLIT_REWRITE_UNDO_H

#include "model/Unit.h"

namespace ksplit::rewrite {

/// The comment before generated \p Code, by which an edit of it shows.
std::string openingComment(llvm::StringRef Kernel, llvm::StringRef Fingerprints,
                           llvm::StringRef Code);

/// Nothing if ksplit has not written to the file. \p Path is for messages.
llvm::Expected<std::optional<model::UserText>> undo(const std::string &Path,
                                                    llvm::StringRef Text);

} // namespace ksplit::rewrite

#endif
