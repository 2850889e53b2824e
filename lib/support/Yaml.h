// Reading YAML, with the first error as a diagnostic.
#ifndef KSPLIT_SUPPORT_YAML_H
#define KSPLIT_SUPPORT_YAML_H

#include "support/Diagnostic.h"
#include "llvm/Support/YAMLTraits.h"

namespace ksplit {

/// \p Cause has the file, the name and the remedy.
template <class T>
llvm::Error readYaml(llvm::StringRef Text, T &Into, Diagnostic Cause) {
  llvm::yaml::Input Reader(
      Text, nullptr,
      [](const llvm::SMDiagnostic &Found, void *Context) {
        auto &Kept = *static_cast<Diagnostic *>(Context);
        if (!Kept.Message.empty())
          return;
        Kept.Message = Found.getMessage();
        Kept.Where.Line = Found.getLineNo();
        Kept.Where.Column = Found.getColumnNo() + 1;
      },
      &Cause);
  Reader >> Into;
  // The one error that the library gives no words for.
  if (Cause.Message.empty())
    Cause.Message = "the file is empty";
  return Reader.error() ? fail(Cause) : llvm::Error::success();
}

} // namespace ksplit

#endif
