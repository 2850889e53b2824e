// A copy of a source tree with some files changed.
#ifndef KSPLIT_REWRITE_MIRROR_H
#define KSPLIT_REWRITE_MIRROR_H

#include "support/Trees.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace ksplit::rewrite {

/// Fails unless \p Destination is absent, empty or a mirror.
llvm::Error checkMirrorDestination(llvm::StringRef Root,
                                   llvm::StringRef Destination);

/// Judges a file, by its path from the mirror, that an earlier ksplit wrote
/// with no checksum.
using IsUnedited = llvm::function_ref<bool(const std::string &)>;

/// Copies \p Root to \p Destination, with \p Changes (by their path in the
/// root) in place of the originals. The copy is made beside the destination
/// and moved in at the end, so a failure leaves no part of it. What was built
/// in an earlier mirror stays, and what has left the root goes. Sources get a
/// new time stamp, so that make rebuilds the objects that were copied along.
/// Fails if a file that the user edited or added would be replaced or removed.
llvm::Error writeMirror(llvm::StringRef Root, llvm::StringRef Destination,
                        const FileContents &Changes, IsUnedited Judge = {});

/// Lets ksplit write to \p Folder again, and keeps it out of later mirrors.
llvm::Error markAsOurs(llvm::StringRef Folder);

} // namespace ksplit::rewrite

#endif
