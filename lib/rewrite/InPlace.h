// Changes to the user's own tree.
#ifndef KSPLIT_REWRITE_INPLACE_H
#define KSPLIT_REWRITE_INPLACE_H

#include "model/Unit.h"

namespace ksplit::rewrite {

/// Of the files in \p Root that are not among those \p Read. Fails if one uses
/// a wrapper that \p Changes affect, and warns if one includes a changed
/// header.
llvm::Expected<std::vector<Diagnostic>>
checkOtherFiles(const std::string &Root, const FileContents &Read,
                const FileContents &Changes);

llvm::Error failAsChanged(const std::string &Path);

/// Fails if the user's own text of a file is no longer as it was \p Read.
llvm::Error checkUnchanged(const FileContents &Read);

/// All files or none. None if the runtime has been edited, or a link leads out
/// of \p Root. The runtime goes when no file needs it.
llvm::Error writeInPlace(const std::string &Root, const FileContents &Changes);

/// Whether a mirror's \p Copy holds only \p Original and what ksplit wrote.
bool isUneditedCopy(const std::string &Copy, const std::string &Original);

/// The files at \p Paths that ksplit wrote into, without that. Needs no parse.
llvm::Expected<FileContents> restoreFiles(const std::string &Root,
                                          llvm::ArrayRef<std::string> Paths);

} // namespace ksplit::rewrite

#endif
