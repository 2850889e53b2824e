// What --verbose prints. spdlog stays behind this header: it is slow to
// compile.
#ifndef KSPLIT_SUPPORT_LOG_H
#define KSPLIT_SUPPORT_LOG_H

#include "llvm/ADT/Twine.h"

namespace ksplit {

void setVerbose(bool Verbose);
void logDetail(const llvm::Twine &Message);

} // namespace ksplit

#endif
