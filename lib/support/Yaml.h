// Reading YAML, with the first error as a diagnostic.
#ifndef KSPLIT_SUPPORT_YAML_H
#define KSPLIT_SUPPORT_YAML_H

#include "support/Diagnostic.h"
#include "support/YamlOutline.h"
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
  bool HasDocument = Reader.setCurrentDocument();
  llvm::yaml::EmptyContext Context;
  if (!Reader.error())
    yamlize(Reader, Into, true, Context);
  if (HasDocument && !Reader.error() && Reader.nextDocument() &&
      Reader.setCurrentDocument())
    static_cast<llvm::yaml::IO &>(Reader).setError(
        "a second document starts here, and only one is read");
  // The library blames the token after a missing value, often on the next line.
  if (Cause.Message == "unexpected scalar") {
    YamlOutline Outline = outlineYaml(Cause.Where.File, Text);
    Cause.Message = "this takes a single value";
    if (auto Key = Outline.Missing.find(Cause.Where);
        Key != Outline.Missing.end()) {
      Cause.Where = Outline.Places[Key->second];
      Cause.Message = "the value is missing";
    }
  }
  // The one error that the library gives no words for.
  if (Cause.Message.empty()) {
    Cause.Message = "the file is empty";
    Cause.Where.Line = 1;
  }
  return Reader.error() ? fail(Cause) : llvm::Error::success();
}

} // namespace ksplit

#endif
