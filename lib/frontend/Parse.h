// Reads a source file as nvcc's device pass would, and fills the model.
#ifndef KSPLIT_FRONTEND_PARSE_H
#define KSPLIT_FRONTEND_PARSE_H

#include "model/Unit.h"
#include "toolchain/Nvcc.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace ksplit::frontend {

/// By the kernel's mangled name.
using NamesByKernel = std::map<std::string, std::set<std::string>>;

llvm::Expected<model::Unit>
parse(const toolchain::Compilation &How, const toolchain::Implied &Settings,
      const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Disk =
          llvm::vfs::createPhysicalFileSystem(),
      const NamesByKernel &Qualified = {});

} // namespace ksplit::frontend

#endif
