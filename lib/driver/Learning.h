// Which files to read, and with which flags: as given, or as --build shows.
#ifndef KSPLIT_DRIVER_LEARNING_H
#define KSPLIT_DRIVER_LEARNING_H

#include "driver/Options.h"

namespace ksplit::driver {

/// The first call that learns from the build runs it.
llvm::Expected<std::vector<toolchain::Compilation>>
findCompilations(const Options &Invocation);

} // namespace ksplit::driver

#endif
