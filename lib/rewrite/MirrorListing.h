// What ksplit wrote into a mirror, by which it tells the user's work there.
#ifndef KSPLIT_REWRITE_MIRRORLISTING_H
#define KSPLIT_REWRITE_MIRRORLISTING_H

#include "support/Trees.h"
#include <set>

namespace ksplit::rewrite {

/// Of a file or a link. That of a source does not follow its layout, and that
/// of other text does not follow its line endings.
std::string checksumOfEntry(const std::string &Path);

struct MirrorListing {
  static constexpr const char *FileName = ".ksplit-files";

  /// By path from the mirror. A file has two while the mirror is being written
  /// again, and none if an earlier ksplit listed it.
  std::map<std::string, std::set<std::string>> Checksums;

  /// What the mirror's own file says.
  static MirrorListing read(const std::string &Mirror);
  /// What is in \p Folder now.
  static MirrorListing scan(const std::string &Folder);

  void add(const MirrorListing &Other);
  std::string print() const;
};

} // namespace ksplit::rewrite

#endif
