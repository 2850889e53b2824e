#include "rewrite/MirrorListing.h"
#include "rewrite/Mirror.h"
#include "support/Checksum.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>

namespace ksplit::rewrite {
namespace files = std::filesystem;

std::string checksumOfEntry(const std::string &Path) {
  if (files::is_symlink(Path))
    return checksumOfBytes("link to " + files::read_symlink(Path).string());
  if (!files::is_regular_file(Path))
    return "";
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!File)
    return "";
  llvm::StringRef Content = (*File)->getBuffer();
  if (isSourceFile(Path))
    return checksumOfCode(Content);
  if (Content.contains('\0') || !Content.contains('\r'))
    return checksumOfBytes(Content);
  return checksumOfBytes(llvm::join(llvm::split(Content, "\r\n"), "\n"));
}

// A record is "/CHECKSUM/PATH", or "PATH" alone, and ends in a null.
MirrorListing MirrorListing::read(const std::string &Mirror) {
  MirrorListing Listing;
  std::string Records = readFileOrNothing(joinPath(Mirror, FileName));
  for (llvm::StringRef Name : llvm::split(Records, '\0')) {
    llvm::StringRef Checksum;
    if (Name.consume_front("/"))
      std::tie(Checksum, Name) = Name.split('/');
    if (Name.empty() || Name == MirrorMark || Name == FileName ||
        !isWithin(namedPath(Name, Mirror), Mirror))
      continue;
    std::set<std::string> &Own = Listing.Checksums[Name.str()];
    if (!Checksum.empty())
      Own.insert(Checksum.str());
  }
  return Listing;
}

MirrorListing MirrorListing::scan(const std::string &Folder) {
  MirrorListing Listing;
  for (const std::string &Path : filesAt(Folder))
    if (std::string Name = relativePath(Path, Folder);
        Name != MirrorMark && Name != FileName)
      Listing.Checksums[Name] = {checksumOfEntry(Path)};
  return Listing;
}

void MirrorListing::add(const MirrorListing &Other) {
  for (const auto &[Name, Own] : Other.Checksums)
    Checksums[Name].insert(Own.begin(), Own.end());
}

std::string MirrorListing::print() const {
  std::string Records;
  for (const auto &[Name, Own] : Checksums)
    for (const std::string &Checksum : Own)
      Records += llvm::join_items('/', "", Checksum, Name) + '\0';
  return Records;
}

} // namespace ksplit::rewrite
