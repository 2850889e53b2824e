// The values by which a cut puts its threads in order.
#ifndef KSPLIT_PROGRAM_CUTS_KEYS_H
#define KSPLIT_PROGRAM_CUTS_KEYS_H

#include "program/Variant.h"

namespace ksplit::program {

/// By their names, the numbers among the locals and parameters of its function
/// that are in scope at \p At.
std::map<std::string, model::PlaceId> numbersAt(const model::Kernel &Kernel,
                                                const Cut &At);

/// Fails at \p Where if a key is none of those.
llvm::Expected<std::vector<model::PlaceId>>
keysOf(const model::Kernel &Kernel, const Cut &At, const Location &Where);

} // namespace ksplit::program

#endif
