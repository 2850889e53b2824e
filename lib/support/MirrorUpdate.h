// Brings a mirror up to a draft, unless that would lose the user's work.
#ifndef KSPLIT_SUPPORT_MIRRORUPDATE_H
#define KSPLIT_SUPPORT_MIRRORUPDATE_H

#include "support/Mirror.h"

namespace ksplit {

/// May throw std::filesystem's errors.
llvm::Error moveIntoMirror(const std::string &Draft, const std::string &Mirror,
                           IsUnedited Judge);

} // namespace ksplit

#endif
