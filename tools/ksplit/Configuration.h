// The .ksplit file, which sets the defaults of flags.
#ifndef KSPLIT_TOOLS_CONFIGURATION_H
#define KSPLIT_TOOLS_CONFIGURATION_H

#include "Flags.h"

namespace ksplit::tool {

/// The nearest at or above \p Path. Empty if there is none.
std::string findConfiguration(llvm::StringRef Path);

/// Sets the flags that the command line has left alone.
llvm::Error applyConfiguration(const std::string &File, Flags &Parsed);

void printConfiguration(llvm::raw_ostream &Out, Flags &Parsed);

} // namespace ksplit::tool

#endif
