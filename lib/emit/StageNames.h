// What a profiler shows of each stage, after its kernel's name: "2_solve",
// "3_store_out", "without_solve", "cap128".
#ifndef KSPLIT_EMIT_STAGENAMES_H
#define KSPLIT_EMIT_STAGENAMES_H

#include "program/Program.h"

namespace ksplit::emit {

/// One for each stage of each variant.
std::vector<std::string> stageSuffixes(analysis::Facts &Analysis,
                                       const program::Program &Program);

} // namespace ksplit::emit

#endif
