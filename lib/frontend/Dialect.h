// What nvcc accepts and Clang does not. One reading of a file shows where the
// next must be lenient.
#ifndef KSPLIT_FRONTEND_DIALECT_H
#define KSPLIT_FRONTEND_DIALECT_H

#include "frontend/SourceText.h"
#include "clang/Frontend/CompilerInstance.h"

namespace ksplit::frontend {

/// The names of the functions whose definition leaves out the __device__ of a
/// declaration, and of those declarations.
std::set<Location> findUnmarkedDefinitions(clang::ASTContext &Context);

/// Has the functions at \p Names read as __host__ __device__.
void markFunctions(clang::CompilerInstance &Compiler, std::set<Location> Names);

/// With no blanks within the <<< and >>> of the launches that reach
/// \p ErrorLines. All other bytes keep their offsets.
std::string withTightLaunches(std::string Text,
                              const std::set<unsigned> &ErrorLines);

/// With `%%laneid` for `%laneid` in the assembly on \p ErrorLines, each at the
/// cost of a blank, so that other lines keep their offsets.
std::string withEscapedRegisters(llvm::StringRef Text,
                                 const std::set<unsigned> &ErrorLines);

} // namespace ksplit::frontend

#endif
