// The statements of a wrapper.
#ifndef KSPLIT_EMIT_WRAPPERBODY_H
#define KSPLIT_EMIT_WRAPPERBODY_H

#include "emit/Wrapper.h"

namespace ksplit::emit {

/// \p Splits are all of one instance, and only Form::Comparing takes several.
void printWrapperBody(llvm::ArrayRef<SplitKernel> Splits,
                      llvm::ArrayRef<Names> Names, const std::string &Wrapper,
                      Form Purpose, bool IsSealed, Writer &Out);

void printOriginalLaunch(const model::Kernel &Kernel, Writer &Out);
/// For an instance that may run a callable with stages. \p Site has the
/// arguments of the runtime's Site.
void printForwardedLaunch(const model::Kernel &Kernel, const std::string &Site,
                          Writer &Out);

} // namespace ksplit::emit

#endif
