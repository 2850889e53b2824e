// Brings a mirror up to a draft, unless that would lose the user's work.
#ifndef KSPLIT_REWRITE_MIRRORUPDATE_H
#define KSPLIT_REWRITE_MIRRORUPDATE_H

#include "rewrite/Mirror.h"

namespace ksplit::rewrite {

/// May throw std::filesystem's errors.
llvm::Error moveIntoMirror(const std::string &Draft, const std::string &Mirror,
                           IsUnedited Judge);

} // namespace ksplit::rewrite

#endif
