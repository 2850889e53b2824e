// A call of nvcc that a build makes, and what it reads and writes.
#ifndef KSPLIT_TOOLCHAIN_NVCCCALL_H
#define KSPLIT_TOOLCHAIN_NVCCCALL_H

#include "support/Trees.h"
#include "toolchain/Nvcc.h"

namespace ksplit::toolchain {

struct NvccCall {
  /// What stands before nvcc, such as ccache.
  Arguments Launchers;
  std::string Nvcc;
  /// With the options files written out.
  Arguments Flags;
  std::string Folder;

  Command command() const;

  /// As written. Empty unless the call makes objects, a library or a program.
  Arguments cudaSources() const;
  /// The sources, and all that their #include lines may reach outside the
  /// toolkit and the system's folders.
  FileTree inputs() const;
  bool isRelocatable() const;
  /// Empty unless it makes one object and nothing else.
  std::string object() const;
  /// Those that -MD or -MMD has it write.
  Arguments dependencyFiles() const;
  /// If it only writes a rule for Make into a file: a compilation that would
  /// write the same file.
  std::optional<NvccCall> subjectOfRule() const;
};

} // namespace ksplit::toolchain

#endif
