// What a build compiles in place of the user's files.
#ifndef KSPLIT_DRIVER_COPIES_H
#define KSPLIT_DRIVER_COPIES_H

#include "driver/Planning.h"
#include "support/Trees.h"

namespace ksplit::driver {

/// The source of \p How and all that it includes, as they are.
FileTree filesOf(const Planned &Plans, const toolchain::Compilation &How);

/// \p Own with \p Changes and the runtime. Each line points at its original.
FileTree withChanges(FileTree Own, const FileContents &Changes,
                     const std::string &Root);

/// nvcc's \p Flags, for those of \p Sources that have a copy in \p Tree.
Arguments flagsForCopies(Arguments Flags, const Arguments &Sources,
                         const std::string &Root, const std::string &Tree);

} // namespace ksplit::driver

#endif
