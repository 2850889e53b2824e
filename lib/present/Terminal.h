// Questions, colours and the pager.
#ifndef KSPLIT_PRESENT_TERMINAL_H
#define KSPLIT_PRESENT_TERMINAL_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace ksplit::present {

/// Without blanks around it. Nothing at the end of the input.
std::optional<std::string> ask(const std::string &Question);

/// As git colours a patch, unless colours are off.
std::string coloured(llvm::StringRef Patch);

/// Through $PAGER, or less.
void page(llvm::StringRef Text);

} // namespace ksplit::present

#endif
