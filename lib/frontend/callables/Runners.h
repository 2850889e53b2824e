// The models of the kernels that are there to run the user's callables.
#ifndef KSPLIT_FRONTEND_CALLABLES_RUNNERS_H
#define KSPLIT_FRONTEND_CALLABLES_RUNNERS_H

#include "frontend/callables/Libraries.h"
#include "frontend/parse/Errors.h"
#include "frontend/parse/Parse.h"

namespace ksplit::frontend {

struct RunnerInputs {
  SourceText &Text;
  llvm::ArrayRef<ParseError> Errors;
  NamesByKernel &Qualified;
};

/// One of the project's own kernels: by itself, or with its callable if it
/// cannot name that.
std::shared_ptr<const model::Kernel>
lowerOwnKernel(const clang::FunctionDecl *Kernel, bool IsLaunchedAlone,
               const RunnerInputs &In);

/// Adds the callables that libraries run, and the names of their kernels.
void lowerHandovers(const LibraryKernels &OfLibraries,
                    llvm::ArrayRef<Handover> Handovers, const RunnerInputs &In,
                    model::Unit &Out);

/// Numbers the names of a callable that several kernels run.
void tellRunnersApart(model::Unit &Out);

} // namespace ksplit::frontend

#endif
