// Tables of exact names, written briefly: `ld{a,b}{,f}` stands for lda, ldaf,
// ldb and ldbf, and for nothing else.
#ifndef KSPLIT_FRONTEND_LOWER_NAMETABLE_H
#define KSPLIT_FRONTEND_LOWER_NAMETABLE_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace ksplit::frontend {

/// \p Patterns are separated by spaces, and their braces do not nest.
inline llvm::StringSet<> expandNames(llvm::StringRef Patterns) {
  llvm::StringSet<> Names;
  auto Expand = [&](auto &Self, llvm::StringRef Pattern) -> void {
    auto [Head, Rest] = Pattern.split('{');
    if (Rest.empty()) {
      Names.insert(Head);
      return;
    }
    auto [Choices, Tail] = Rest.split('}');
    llvm::SmallVector<llvm::StringRef> Parts;
    Choices.split(Parts, ',');
    for (llvm::StringRef Choice : Parts)
      Self(Self, (Head + Choice + Tail).str());
  };
  for (llvm::StringRef Pattern : llvm::split(Patterns, ' '))
    Expand(Expand, Pattern);
  return Names;
}

template <class Meaning> class NameTable {
public:
  NameTable(std::initializer_list<std::pair<Meaning, const char *>> Rows) {
    for (const auto &[Value, Patterns] : Rows)
      for (const auto &Name : expandNames(Patterns))
        Meanings.try_emplace(Name.getKey(), Value);
  }

  std::optional<Meaning> find(llvm::StringRef Name) const {
    auto Entry = Meanings.find(Name);
    return Entry == Meanings.end() ? std::nullopt
                                   : std::optional(Entry->second);
  }

private:
  llvm::StringMap<Meaning> Meanings;
};

} // namespace ksplit::frontend

#endif
