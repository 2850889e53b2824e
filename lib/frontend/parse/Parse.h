// Reads a source file as nvcc's device pass would, and fills the model.
#ifndef KSPLIT_FRONTEND_PARSE_PARSE_H
#define KSPLIT_FRONTEND_PARSE_PARSE_H

#include "model/Unit.h"
#include "toolchain/Nvcc.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace ksplit::frontend {

/// Takes out of a file's text what ksplit wrote into it. Nothing if it has not.
using Undoer =
    llvm::function_ref<llvm::Expected<std::optional<model::UserText>>(
        const std::string &Path, llvm::StringRef Text)>;

/// By the kernel's mangled name.
using NamesByKernel = std::map<std::string, std::set<std::string>>;

llvm::Expected<model::Unit>
parse(const toolchain::Compilation &How, const toolchain::Implied &Settings,
      Undoer Undo,
      const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Disk =
          llvm::vfs::createPhysicalFileSystem(),
      const NamesByKernel &Qualified = {});

} // namespace ksplit::frontend

#endif
