// What ptxas and nvlink say about each kernel.
#ifndef KSPLIT_TOOLCHAIN_FIGURES_H
#define KSPLIT_TOOLCHAIN_FIGURES_H

#include "llvm/ADT/StringRef.h"
#include <map>
#include <string>

namespace ksplit::toolchain {

struct Figures {
  unsigned Registers = 0;
  unsigned StackBytes = 0;
  unsigned SpillStoreBytes = 0;
  unsigned SpillLoadBytes = 0;
  unsigned SharedBytes = 0;
  /// Of the machine code; zero if unknown.
  unsigned CodeBytes = 0;

  bool operator==(const Figures &) const = default;
};

/// By mangled name.
using FiguresByKernel = std::map<std::string, Figures>;

/// Reads the output of `-Xptxas -v` and `-Xnvlink -v`. The linker's figures
/// come later and win, as only they count callees in other files.
FiguresByKernel parseFigures(llvm::StringRef Output);

/// The size of each function in a cubin, as lines that parseFigures reads.
std::string describeCode(llvm::StringRef Cubin);

/// The figures of the kernel that Clang mangles as \p Mangled. nvcc spells
/// internal linkage and anonymous namespaces in its own way.
const Figures *findFigures(const FiguresByKernel &All, llvm::StringRef Mangled);

} // namespace ksplit::toolchain

#endif
