// Reads the fat binaries in which nvcc puts a file's device code. Their format
// is not documented, so whatever does not fit it reads as empty.
#ifndef KSPLIT2_RUNTIME_FATBIN_H
#define KSPLIT2_RUNTIME_FATBIN_H

#include "basics.h"
#include <dlfcn.h>

namespace ksplit2 {
namespace detail {

/// Reading past the end gives zeros.
struct Bytes {
  const unsigned char *data = nullptr;
  size_t size = 0;

  template <class T> T at(uint64_t offset) const {
    T value = 0;
    if (offset <= size && sizeof value <= size - offset)
      memcpy(&value, data + offset, sizeof value);
    return value;
  }

  Bytes slice(uint64_t offset, uint64_t length = UINT64_MAX) const {
    if (offset > size)
      return {};
    return {data + offset, length < size - offset ? length : size - offset};
  }

  Bytes text() const { return upTo(0); }

  Bytes upTo(char last) const {
    const void *end = size ? memchr(data, last, size) : nullptr;
    return end ? slice(0, static_cast<const unsigned char *>(end) - data)
               : *this;
  }

  bool startsWith(const char *prefix) const {
    size_t length = strlen(prefix);
    return length <= size && memcmp(data, prefix, length) == 0;
  }

  bool equals(Bytes other) const {
    return size == other.size &&
           (size == 0 || memcmp(data, other.data, size) == 0);
  }
};

/// The machine code or the PTX of one architecture.
class Image {
public:
  explicit Image(Bytes entry) : entry(entry) {}

  bool isPtx() const { return entry.at<uint16_t>(0) == 1; }
  bool isMachineCode() const { return entry.at<uint16_t>(0) == 2; }
  /// Such as 90.
  int architecture() const { return entry.at<int32_t>(28); }

  /// Valid while this lives.
  Bytes content() {
    constexpr uint64_t kLz4 = 0x2000;
    constexpr uint64_t kZstd = 0x8000;
    auto flags = entry.at<uint64_t>(40);
    Bytes stored = entry.slice(entry.at<uint32_t>(4));
    if ((flags & (kLz4 | kZstd)) == 0)
      return stored;
    if (unpacked.empty())
      unpack(stored.slice(0, entry.at<uint32_t>(16)), (flags & kZstd) != 0);
    return {unpacked.begin(), unpacked.size()};
  }

private:
  /// Loaded here, as the user's link line does not name these libraries.
  template <class Function>
  static Function *find(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    return reinterpret_cast<Function *>(handle ? dlsym(handle, name) : nullptr);
  }

  void unpack(Bytes packed, bool isZstd) {
    auto size = entry.at<uint64_t>(56);
    if (size > INT32_MAX)
      return;
    unpacked.grow(size);
    size_t written = 0;
    if (isZstd) {
      if (auto *zstd = find<size_t(void *, size_t, const void *, size_t)>(
              "libzstd.so.1", "ZSTD_decompress"))
        written = zstd(unpacked.begin(), size, packed.data, packed.size);
    } else if (auto *lz4 = find<int(const void *, void *, int, int)>(
                   "liblz4.so.1", "LZ4_decompress_safe")) {
      written = size_t(
          lz4(packed.data, unpacked.begin(), int(packed.size), int(size)));
    }
    unpacked.shrink(written <= size ? written : 0);
  }

  Bytes entry;
  Vector<unsigned char> unpacked;
};

/// The fat binary that starts at `start`, which must have a header's room.
inline Bytes fatBinaryAt(const void *start) {
  constexpr uint32_t kMagic = 0xba55ed50;
  constexpr size_t kHeaderBytes = 16;
  Bytes header{static_cast<const unsigned char *>(start), kHeaderBytes};
  if (header.at<uint32_t>(0) != kMagic)
    return {};
  return {header.data, header.at<uint16_t>(6) + header.at<uint64_t>(8)};
}

/// Of the fat binaries in `section`, which may have padding between them.
inline Vector<Image> imagesIn(Bytes section) {
  constexpr size_t kAlignment = 8;
  Vector<Image> images;
  while (section.size >= 2 * kAlignment) {
    Bytes whole = section.slice(0, fatBinaryAt(section.data).size);
    section = section.slice(whole.size ? whole.size : kAlignment);
    for (Bytes rest = whole.slice(whole.at<uint16_t>(6));
         rest.at<uint32_t>(4) != 0;) {
      Bytes entry = rest.slice(0, rest.at<uint32_t>(4) + rest.at<uint64_t>(8));
      images.add(Image(entry));
      rest = rest.slice(entry.size ? entry.size : rest.size);
    }
  }
  return images;
}

} // namespace detail
} // namespace ksplit2

#endif
