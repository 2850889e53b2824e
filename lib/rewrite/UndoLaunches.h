// Turns the calls of wrappers that lib/rewrite/LaunchSites.cpp writes back into
// launches.
#ifndef KSPLIT_REWRITE_UNDOLAUNCHES_H
#define KSPLIT_REWRITE_UNDOLAUNCHES_H

#include <string>

namespace ksplit::rewrite {

/// A call in a form that ksplit does not write stays as it is.
std::string restoreLaunches(const std::string &Text);

} // namespace ksplit::rewrite

#endif
