// What LLVM's reader of YAML drops: where each value stands, and the comments.
#ifndef KSPLIT_SUPPORT_YAMLOUTLINE_H
#define KSPLIT_SUPPORT_YAMLOUTLINE_H

#include "support/Diagnostic.h"
#include <map>
#include <vector>

namespace ksplit {

/// A value goes by its path, such as "kernels/0/cuts/1".
struct YamlOutline {
  std::map<std::string, Location> Places;
  /// Each with the value on its line, or else the next one.
  std::vector<std::pair<std::string, std::string>> Comments;
  /// The paths that have no value, by where the library looked for one.
  std::map<Location, std::string> Missing;
};

/// As far as \p Text is well formed.
YamlOutline outlineYaml(const std::string &File, llvm::StringRef Text);

} // namespace ksplit

#endif
