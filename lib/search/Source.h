// One of the user's source files, read by Clang and compiled by nvcc as it is.
#ifndef KSPLIT_SEARCH_SOURCE_H
#define KSPLIT_SEARCH_SOURCE_H

#include "model/Unit.h"
#include "toolchain/Compiler.h"
#include "toolchain/Figures.h"

namespace ksplit::search {

struct Source {
  model::Unit Read;
  toolchain::Compiler Nvcc;
  toolchain::FiguresByKernel Compiled;
  /// All that Clang read, system headers too.
  model::Stamps Inputs;
  /// With -rdc: this one and all that it links with.
  std::vector<const toolchain::Compiler *> Linked;

  const std::string &path() const { return Nvcc.compilation().Source; }
  /// With figures that count the callees in other files.
  llvm::Expected<Outcome> compileDevice(const FileContents &Changes) const {
    return Linked.empty() ? Nvcc.compileDevice(Changes)
                          : toolchain::Compiler::linkDevice(Linked, Changes);
  }
};

} // namespace ksplit::search

#endif
