// The user's source files, each read by Clang and compiled by nvcc as it is.
#ifndef KSPLIT_SEARCH_SOURCES_H
#define KSPLIT_SEARCH_SOURCES_H

#include "frontend/Recollection.h"
#include "model/Unit.h"
#include "toolchain/Compiler.h"
#include "toolchain/Figures.h"

namespace ksplit::search {

struct Source {
  model::Unit Read;
  toolchain::Compiler Nvcc;
  toolchain::FiguresByKernel Compiled;
  /// All that Clang read, system headers too.
  frontend::Stamps Inputs;
  /// With -rdc: this one and all that it links with.
  std::vector<const toolchain::Compiler *> Linked;

  const std::string &path() const { return Nvcc.compilation().Source; }
  /// Those of \p Changes that it reads, so that nvcc's answer outlasts a change
  /// to another file.
  FileContents ownChanges(const FileContents &Changes) const;
  /// With figures that count the callees in other files.
  llvm::Expected<Outcome> compileDevice(const FileContents &Changes) const;
};

/// Of the CUDA files among \p Compilations. One that cannot be read is left
/// out, and its error added to \p Unread.
std::deque<Source>
readSources(llvm::ArrayRef<toolchain::Compilation> Compilations, unsigned Jobs,
            std::vector<Diagnostic> &Unread);

/// Compiles each source that \p Changes touch, as the user's build will.
llvm::Error checkThatItCompiles(const std::deque<Source> &Sources,
                                const FileContents &Changes, unsigned Jobs);

/// nvcc's first error, at its place in the source.
Diagnostic compileError(llvm::StringRef Output,
                        const toolchain::Compilation &How);

} // namespace ksplit::search

#endif
