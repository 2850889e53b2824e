// The sections and symbols of device code, which is a 64-bit ELF file. <elf.h>
// would put hundreds of macros into the user's files.
#ifndef KSPLIT2_RUNTIME_CUBIN_H
#define KSPLIT2_RUNTIME_CUBIN_H

#include "fatbin.h"

namespace ksplit2 {
namespace detail {

struct Section {
  Bytes name;
  /// Empty if the file holds only its size.
  Bytes content;
  uint64_t size;
  uint32_t type;
  uint32_t link;
  /// The section that it belongs to, or zero.
  uint32_t owner;

  /// Zero unless it holds relocations.
  size_t relocationBytes() const { return type == 4 ? 24 : type == 9 ? 16 : 0; }
};

struct Symbol {
  Bytes name;
  bool isFunction;
  bool isKernel;
  bool isLocal;
  /// Zero if another file defines it.
  uint16_t section;
  uint64_t offset;
  uint64_t size;
};

class Cubin {
public:
  explicit Cubin(Bytes file) : file(file) {
    constexpr uint32_t kSymbolTable = 2;
    if (!file.startsWith("\177ELF\2"))
      return;
    count = file.at<uint16_t>(60);
    sectionNames = section(file.at<uint16_t>(62)).content;
    for (unsigned index = 0; index < count; ++index) {
      Section each = section(index);
      if (each.type == kSymbolTable) {
        table = each.content;
        symbolNames = section(each.link).content;
      }
      if (each.relocationBytes() && section(each.owner).name.startsWith(".nv."))
        dataRelocations.add(each);
    }
  }

  /// The addresses that variables and constant banks hold.
  Vector<Section> dataRelocations;

  unsigned sections() const { return count; }
  size_t symbols() const { return table.size / kSymbolBytes; }

  Section section(unsigned index) const {
    constexpr uint32_t kNoBits = 8;
    constexpr uint64_t kHasOwner = 0x40;
    Bytes header = index < count
                       ? file.slice(file.at<uint64_t>(40) + 64 * index, 64)
                       : Bytes();
    Section found{sectionNames.slice(header.at<uint32_t>(0)).text(),
                  {},
                  header.at<uint64_t>(32),
                  header.at<uint32_t>(4),
                  header.at<uint32_t>(40),
                  0};
    // Before linking, shared and zeroed memory have types of NVIDIA's own.
    bool isStored = found.type != kNoBits &&
                    !found.name.startsWith(".nv.shared") &&
                    !found.name.startsWith(".nv.local") &&
                    (!found.name.startsWith(".nv.global") ||
                     found.name.startsWith(".nv.global.init"));
    if (isStored)
      found.content = file.slice(header.at<uint64_t>(24), found.size);
    if ((header.at<uint64_t>(8) & kHasOwner) || found.name.startsWith(".nv.") ||
        found.relocationBytes())
      found.owner = header.at<uint32_t>(44);
    return found;
  }

  Symbol symbol(size_t index) const {
    constexpr unsigned kFunction = 2;
    constexpr unsigned kEntry = 0x10;
    Bytes entry = table.slice(kSymbolBytes * index, kSymbolBytes);
    bool isFunction = entry.at<uint8_t>(4) % 16 == kFunction;
    return {symbolNames.slice(entry.at<uint32_t>(0)).text(),
            isFunction,
            isFunction && (entry.at<uint8_t>(5) & kEntry) != 0,
            entry.at<uint8_t>(4) / 16 == 0,
            entry.at<uint16_t>(6),
            entry.at<uint64_t>(8),
            entry.at<uint64_t>(16)};
  }

private:
  static constexpr size_t kSymbolBytes = 24;

  Bytes file;
  unsigned count = 0;
  Bytes sectionNames;
  Bytes table;
  Bytes symbolNames;
};

} // namespace detail
} // namespace ksplit2

#endif
