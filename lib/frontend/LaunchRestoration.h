// Turns the calls of wrappers that lib/emit/LaunchSites.cpp writes back into
// launches.
#ifndef KSPLIT_FRONTEND_LAUNCHRESTORATION_H
#define KSPLIT_FRONTEND_LAUNCHRESTORATION_H

#include <string>

namespace ksplit::frontend {

/// A call in a form that ksplit does not write stays as it is.
std::string restoreLaunches(const std::string &Text);

} // namespace ksplit::frontend

#endif
