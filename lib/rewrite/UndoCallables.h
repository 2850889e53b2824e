// Takes back the edits of lib/rewrite/Callables.cpp.
#ifndef KSPLIT_REWRITE_UNDOCALLABLES_H
#define KSPLIT_REWRITE_UNDOCALLABLES_H

#include <string>

namespace ksplit::rewrite {

std::string restoreCallables(const std::string &Text);

} // namespace ksplit::rewrite

#endif
