// Changes several of the user's files, all or none.
//
// A journal in the folder lists them. Each new content is written beside its
// file, which is where a full disk shows. The journal is then marked as
// committed, and the files are renamed into place. After a kill, the next run
// finishes a committed journal, and takes any other back.
#ifndef KSPLIT_SUPPORT_TRANSACTION_H
#define KSPLIT_SUPPORT_TRANSACTION_H

#include "support/Files.h"
#include <set>

namespace ksplit {

/// All paths are below \p Folder. A file that is right already keeps its time
/// stamp, and a subfolder goes with its last file.
llvm::Error commitFiles(const std::string &Folder, const FileContents &Written,
                        const std::set<std::string> &Removed = {});

/// Fails, after tidying up, if a file was edited since the kill. That file
/// stays as it is.
llvm::Error recoverFolder(const std::string &Folder);

} // namespace ksplit

#endif
