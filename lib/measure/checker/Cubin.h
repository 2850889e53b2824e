// What a module's symbol table says about its memory. Plain C++, with no CUDA.
#ifndef KSPLIT_MEASURE_CHECKER_CUBIN_H
#define KSPLIT_MEASURE_CHECKER_CUBIN_H

#include <cstring>
#include <elf.h>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace ksplit::checker {

class Cubin {
public:
  /// Nothing if \p Image is no 64-bit ELF file, or is cut short.
  static std::optional<Cubin> read(std::string_view Image) {
    auto Header = at<Elf64_Ehdr>(Image, 0);
    if (!Header || std::memcmp(Header->e_ident, ELFMAG, SELFMAG) != 0 ||
        Header->e_ident[EI_CLASS] != ELFCLASS64)
      return std::nullopt;
    auto Section = [&](size_t Index) {
      return Index < Header->e_shnum
                 ? at<Elf64_Shdr>(Image,
                                  Header->e_shoff + Index * sizeof(Elf64_Shdr))
                 : std::nullopt;
    };
    auto Text = [&](size_t Table, size_t Offset) {
      auto Strings = Section(Table);
      std::string_view Rest =
          Image.substr(Strings && Strings->sh_offset + Offset < Image.size()
                           ? Strings->sh_offset + Offset
                           : Image.size());
      return Rest.substr(0, Rest.find('\0'));
    };
    for (size_t Index = 0; auto Table = Section(Index); ++Index) {
      if (Table->sh_type != SHT_SYMTAB)
        continue;
      Cubin Module;
      for (size_t At = 0; At < Table->sh_size; At += sizeof(Elf64_Sym)) {
        auto Symbol = at<Elf64_Sym>(Image, Table->sh_offset + At);
        if (!Symbol)
          return std::nullopt;
        auto Home = Section(Symbol->st_shndx);
        Module.add(*Symbol, Text(Table->sh_link, Symbol->st_name),
                   Home ? Text(Header->e_shstrndx, Home->sh_name) : "");
      }
      return Module;
    }
    return std::nullopt;
  }

  /// The mangled names of its __device__ and __managed__ variables, static
  /// locals too. No kernel can change a __constant__ one, but a library's call
  /// may.
  std::set<std::string> Variables;
  bool UsesHeap = false;

private:
  template <class T>
  static std::optional<T> at(std::string_view Image, size_t Offset) {
    if (Offset > Image.size() || Image.size() - Offset < sizeof(T))
      return std::nullopt;
    T Value;
    std::memcpy(&Value, Image.data() + Offset, sizeof Value);
    return Value;
  }

  /// String literals and the math library's tables, under reserved names.
  static bool isCompilersConstant(std::string_view Name) {
    return Name.rfind('$', 0) == 0 || Name.rfind("__unnamed_", 0) == 0 ||
           Name.rfind("__cudart_", 0) == 0;
  }

  void add(const Elf64_Sym &Symbol, std::string_view Name,
           std::string_view Section) {
    // The driver supplies each of the allocators.
    if (Symbol.st_shndx == SHN_UNDEF)
      UsesHeap |= Name.find("malloc") != std::string_view::npos;
    else if (Symbol.st_size != 0 && !isCompilersConstant(Name) &&
             ELF64_ST_TYPE(Symbol.st_info) != STT_SECTION &&
             (Section == ".nv.global" || Section == ".nv.global.init"))
      Variables.emplace(Name);
  }
};

} // namespace ksplit::checker

#endif
