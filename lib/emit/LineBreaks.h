// Keeps ksplit's own lines within 100 columns, for trees with no .clang-format.
#ifndef KSPLIT_EMIT_LINEBREAKS_H
#define KSPLIT_EMIT_LINEBREAKS_H

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace ksplit::emit {

constexpr size_t LineWidth = 100;

/// The lines for \p Text, each of which will start \p Margin columns in.
std::vector<std::string> breakLine(llvm::StringRef Text, size_t Margin);

} // namespace ksplit::emit

#endif
