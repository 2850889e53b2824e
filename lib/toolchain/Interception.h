// Brings each nvcc that a command starts, by whatever name or path, to ksplit's
// launcher. tools/intercept is the library that does it.
#ifndef KSPLIT_TOOLCHAIN_INTERCEPTION_H
#define KSPLIT_TOOLCHAIN_INTERCEPTION_H

#include "support/Process.h"

namespace ksplit::toolchain {

/// For a Command's environment.
llvm::Expected<Arguments> interceptNvcc();

/// For the launcher: the nvcc that this process starts is the real one.
void endInterception();

} // namespace ksplit::toolchain

#endif
