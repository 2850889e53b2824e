// A kernel's seal: a hash of what nvcc made of it and of its stages. ksplit
// works it out when it writes them, and the wrapper again from the program
// itself, so any edit that reaches the kernel shows. Paths and debug lines do
// not count.
#ifndef KSPLIT2_RUNTIME_DIGEST_H
#define KSPLIT2_RUNTIME_DIGEST_H

#include "cubin.h"

namespace ksplit2 {
namespace detail {

/// The length of the identifier that starts `text`, if nvcc made it from the
/// source file's path, or zero. Each has its own length before it, in two
/// digits.
inline size_t pathIdentifierAt(Bytes text) {
  auto lengthAt = [&text](size_t at) -> size_t {
    unsigned tens = text.at<uint8_t>(at) - unsigned('0');
    unsigned ones = text.at<uint8_t>(at + 1) - unsigned('0');
    return tens < 10 && ones < 10 ? 10 * tens + ones : 0;
  };
  if (text.startsWith("__nv_static_") && lengthAt(12))
    return 15 + lengthAt(12);
  bool isMangled = lengthAt(0) && (text.slice(2).startsWith("_GLOBAL__N_") ||
                                   text.slice(2).startsWith("_INTERNAL_"));
  return isMangled ? 2 + lengthAt(0) : 0;
}

class Hash {
public:
  uint64_t value() const { return state; }

  void add(uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  }

  void add(Bytes bytes) {
    add(bytes.size);
    size_t at = 0;
    for (; at + 8 <= bytes.size; at += 8)
      add(bytes.at<uint64_t>(at));
    for (; at < bytes.size; ++at)
      add(bytes.data[at]);
  }

  /// Less the identifiers that depend on a path.
  void addNames(Bytes text) {
    for (size_t at = 0; at < text.size;) {
      size_t skipped = pathIdentifierAt(text.slice(at));
      if (skipped == 0)
        add(text.data[at]);
      at += skipped ? skipped : 1;
    }
    add(uint64_t(0));
  }

private:
  uint64_t state = 1;
};

/// `assert` keeps its file's path, as the command line spells it.
inline Bytes withoutFolder(Bytes string) {
  size_t start = 0;
  bool hasExtension = false;
  for (size_t at = 0; at < string.size; ++at) {
    unsigned char each = string.data[at];
    if (each == '%' || each == '\n')
      return string;
    start = each == '/' ? at + 1 : start;
    hasExtension = each != '/' && (hasExtension || each == '.');
  }
  return string.slice(hasExtension ? start : 0);
}

/// The bytes of a PTX initializer, such as `{104, 105, 0};`.
inline Vector<unsigned char> decodeString(Bytes list) {
  Vector<unsigned char> string;
  bool isInNumber = false;
  for (size_t at = 0; at < list.size; ++at) {
    unsigned digit = list.data[at] - unsigned('0');
    if (digit < 10 && !isInNumber)
      string.add(0);
    isInNumber = digit < 10;
    if (isInNumber)
      string.back() = static_cast<unsigned char>(10 * string.back() + digit);
  }
  return string;
}

inline uint64_t digestOfPtx(Bytes text) {
  Hash hash;
  while (text.size) {
    Bytes line = text.upTo('\n');
    text = text.slice(line.size + 1);
    while (line.startsWith("\t"))
      line = line.slice(1);
    if (line.startsWith(".global .align 1 .b8 $str")) {
      Vector<unsigned char> string =
          decodeString(line.slice(line.upTo('{').size));
      hash.addNames(line.upTo('['));
      hash.add(withoutFolder({string.begin(), string.size()}));
    } else if (line.startsWith(".section\t.debug")) {
      break;
    } else if (!line.startsWith("//") && !line.startsWith(".file") &&
               !line.startsWith(".loc\t")) {
      hash.addNames(line);
    }
  }
  return hash.value();
}

/// Hashes a kernel with all that its relocations reach.
class Digest {
public:
  /// `linked` are the images of all the program's relocatable files.
  Digest(Vector<Image> &linked, int architecture)
      : linked(linked), architecture(architecture) {}

  uint64_t of(const Cubin &file, const Symbol &kernel) {
    addSymbol(file, kernel);
    addBanks(file);
    return hash.value();
  }

private:
  /// Without -rdc, code reaches strings, tables and variables by their places
  /// in two banks that all kernels of the file share.
  void addBanks(const Cubin &file) {
    if (!linked.empty())
      return;
    for (const Section &table : file.dataRelocations)
      if (file.section(table.owner).name.startsWith(".nv.constant4"))
        addRelocations(file, table);
    for (size_t index = 0; index < file.symbols(); ++index) {
      Symbol symbol = file.symbol(index);
      if (symbol.size &&
          file.section(symbol.section).name.startsWith(".nv.constant3")) {
        hash.add(symbol.offset);
        addSymbol(file, symbol);
      }
    }
  }

  void addSymbol(const Cubin &file, const Symbol &symbol) {
    // The compiler numbers its own objects throughout the file.
    Bytes name = symbol.name;
    while (name.startsWith("$") &&
           unsigned(name.data[name.size - 1] - '0') < 10)
      --name.size;
    hash.addNames(name);
    if (symbol.isFunction && symbol.section)
      return addFunction(file, symbol.section);
    if (symbol.isFunction)
      return addImport(symbol.name);
    Bytes value =
        file.section(symbol.section).content.slice(symbol.offset, symbol.size);
    if (symbol.name.startsWith("$str"))
      return hash.add(withoutFolder(value));
    hash.add(symbol.size);
    hash.add(value);
    if (value.size && isFirstVisit(value.data))
      for (const Section &table : file.dataRelocations)
        if (table.owner == symbol.section)
          addRelocations(file, table, symbol.offset, symbol.size);
  }

  bool isFirstVisit(const void *content) {
    for (const void *each : visited)
      if (each == content)
        return false;
    visited.add(content);
    return true;
  }

  void addFunction(const Cubin &file, unsigned text) {
    if (!isFirstVisit(file.section(text).content.data))
      return;
    hash.add(file.section(text).content);
    for (unsigned index = 0; index < file.sections(); ++index) {
      Section part = file.section(index);
      if (part.owner != text)
        continue;
      if (part.relocationBytes()) {
        addRelocations(file, part);
      } else if (part.name.startsWith(".nv.info.")) {
        addAttributes(part.content);
      } else if (part.name.startsWith(".nv.shared.") ||
                 part.name.startsWith(".nv.constant")) {
        hash.add(part.size);
        hash.add(part.content);
      }
    }
  }

  /// Those that fall within `size` bytes from `start`.
  void addRelocations(const Cubin &file, const Section &table,
                      uint64_t start = 0, uint64_t size = UINT64_MAX) {
    size_t bytes = table.relocationBytes();
    for (size_t at = 0; at < table.content.size; at += bytes) {
      Bytes entry = table.content.slice(at, bytes);
      uint64_t offset = entry.at<uint64_t>(0) - start;
      if (offset >= size)
        continue;
      hash.add(offset);
      hash.add(entry.at<uint32_t>(8));
      hash.add(entry.slice(16));
      Symbol target = file.symbol(entry.at<uint32_t>(12));
      // Another kernel is only ever launched.
      if (target.isKernel)
        hash.addNames(target.name);
      else
        addSymbol(file, target);
    }
  }

  /// Parameters, launch bounds, a fixed block or cluster, and the like.
  void addAttributes(Bytes records) {
    constexpr unsigned kSized = 4;
    // These hold numbers of symbols, which debug lines change.
    constexpr unsigned kParameterBank = 0x0a;
    constexpr unsigned kExterns = 0x0f;
    while (records.size) {
      size_t bytes =
          4 + (records.at<uint8_t>(0) == kSized ? records.at<uint16_t>(2) : 0);
      unsigned attribute = records.at<uint8_t>(1);
      if (attribute != kParameterBank && attribute != kExterns)
        hash.add(records.slice(0, bytes));
      records = records.slice(bytes);
    }
  }

  void addImport(Bytes name) {
    // The driver has these, and a search would unpack the whole program.
    for (const char *call : {"vprintf", "malloc", "free", "__assertfail"})
      if (name.startsWith(call) && name.size == strlen(call))
        return;
    for (Image &image : linked) {
      if (!image.isMachineCode() || image.architecture() != architecture)
        continue;
      Cubin file(image.content());
      for (size_t index = 0; index < file.symbols(); ++index) {
        Symbol symbol = file.symbol(index);
        if (symbol.section && !symbol.isLocal && symbol.name.equals(name))
          return addFunction(file, symbol.section);
      }
    }
  }

  Vector<Image> &linked;
  const int architecture;
  Hash hash;
  Vector<const void *> visited;
};

/// Whether some identifier in the mangled `symbol` starts with `name`, as those
/// of a kernel, its instances and its stages do.
inline bool isNamedAfter(Bytes symbol, const char *name) {
  bool mayStart = true;
  for (size_t at = 0; at < symbol.size;) {
    if (mayStart && symbol.slice(at).startsWith(name))
      return true;
    size_t skipped = pathIdentifierAt(symbol.slice(at));
    mayStart = skipped || unsigned(symbol.data[at] - '0') < 10;
    at += skipped ? skipped : 1;
  }
  return false;
}

/// Of the kernels that are named after `name`, or zero if there are none. PTX
/// has one seal for all of its kernels, and none if it is relocatable.
inline uint64_t sealOf(const char *name, Image &image, Vector<Image> &linked) {
  if (image.isPtx() && linked.empty() && image.content().size)
    return digestOfPtx(image.content().text());
  Cubin file(image.isMachineCode() ? image.content() : Bytes());
  uint64_t sum = 0;
  for (size_t index = 0; index < file.symbols(); ++index) {
    Symbol symbol = file.symbol(index);
    if (symbol.isKernel && symbol.section && isNamedAfter(symbol.name, name))
      sum += Digest(linked, image.architecture()).of(file, symbol);
  }
  return sum;
}

} // namespace detail
} // namespace ksplit2

#endif
