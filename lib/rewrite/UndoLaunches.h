// Turns the calls of wrappers that lib/rewrite/LaunchSites.cpp writes back into
// launches.
#ifndef KSPLIT_REWRITE_UNDOLAUNCHES_H
#define KSPLIT_REWRITE_UNDOLAUNCHES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace ksplit::rewrite {

/// A call in a form that ksplit does not write stays as it is.
std::string restoreLaunches(const std::string &Text);

/// A name of the runtime as it is in every version: "ksplit" for `ksplit2`.
llvm::StringRef withoutVersion(llvm::StringRef Token);

} // namespace ksplit::rewrite

#endif
