// Compiles edited copies of a source file, and remembers the answers.
#ifndef KSPLIT_TOOLCHAIN_COMPILER_H
#define KSPLIT_TOOLCHAIN_COMPILER_H

#include "support/Diagnostic.h"
#include "support/Files.h"
#include "toolchain/Nvcc.h"
#include <optional>

namespace ksplit::toolchain {

/// Answers are stored under a hash of nvcc, the flags and every file that the
/// source reads. Methods may be called from several threads.
class Compiler {
public:
  /// \p Sources holds the source file and the non-system files it includes.
  /// With \p DiffersFromDisk, they are compiled in place of the files.
  /// \p HeaderDigest stands for the system headers.
  Compiler(Compilation How, Implied Settings, FileContents Sources,
           const std::string &HeaderDigest, bool DiffersFromDisk);

  const Compilation &compilation() const { return How; }
  const Implied &settings() const { return Settings; }
  const FileContents &sources() const { return Sources; }
  /// Changes with all that the answers depend on.
  const std::string &identity() const { return Identity; }

  /// Compiles the device code, with ptxas's figures in the output.
  llvm::Expected<Outcome> compileDevice(const FileContents &Changes) const;
  /// Compiles host and device code for every architecture, as the user would.
  llvm::Expected<Outcome> compileWhole(const FileContents &Changes,
                                       std::string *FatBinary = nullptr) const;
  /// Compiles and links the device code of \p Units, which must be
  /// relocatable, with the linker's figures in the output. \p Changes are for
  /// the first.
  static llvm::Expected<Outcome>
  linkDevice(llvm::ArrayRef<const Compiler *> Units,
             const FileContents &Changes = {});

  /// The cache itself, for answers about a part of one compilation.
  std::optional<std::string> recall(llvm::StringRef Question) const;
  void remember(llvm::StringRef Question, llvm::StringRef Answer) const;

private:
  Arguments architectureFlags() const;
  Arguments deviceFlags(const Arguments &Architecture) const;
  /// nvcc with \p Flags, on a copy in \p Copy if the files will not do.
  llvm::Expected<Command> commandFor(const Arguments &Flags,
                                     const FileContents &Changes,
                                     const std::string &Copy) const;
  /// \p DeviceCode gets the cubin, or the object's fat binary.
  llvm::Expected<Outcome> compile(const Arguments &Flags,
                                  const FileContents &Changes,
                                  std::string *DeviceCode = nullptr) const;

  Compilation How;
  Implied Settings;
  FileContents Sources;
  bool DiffersFromDisk;
  std::string Identity;
};

/// The first error in nvcc's output, for a one-line message.
std::string firstError(llvm::StringRef Output);

/// nvcc's first error, at its place in the source.
Diagnostic compileError(llvm::StringRef Output, const Compilation &How);

} // namespace ksplit::toolchain

#endif
