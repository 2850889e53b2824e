#include "toolchain/MangledNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Regex.h"

namespace ksplit::toolchain {

namespace {

namespace itanium = llvm::itanium_demangle;

/// Makes the demangler's nodes, and leaves out the parts of functions.
class Pruner {
public:
  Detail Kept = Detail::Parameters;

  void reset() { Memory.Reset(); }
  void *allocateNodeArray(size_t Count) {
    return static_cast<void *>(Memory.Allocate<itanium::Node *>(Count));
  }

  template <class Made, class... Arguments>
  itanium::Node *makeNode(Arguments &&...Parts) {
    if constexpr (std::is_same_v<Made, itanium::FunctionEncoding>)
      return makeFunction(Parts...);
    else
      return new (Memory.Allocate<Made>())
          Made(std::forward<Arguments>(Parts)...);
  }

private:
  itanium::Node *makeFunction(const itanium::Node *, const itanium::Node *Name,
                              itanium::NodeArray Parameters,
                              const itanium::Node *, const itanium::Node *,
                              itanium::Qualifiers Qualifiers,
                              itanium::FunctionRefQual Reference) {
    return new (Memory.Allocate<itanium::FunctionEncoding>())
        itanium::FunctionEncoding(
            nullptr, Name,
            Kept == Detail::Parameters ? Parameters : itanium::NodeArray(),
            nullptr, nullptr, Qualifiers, Reference);
  }

  llvm::BumpPtrAllocator Memory;
};

bool continuesName(char Letter) {
  return llvm::isAlnum(Letter) || llvm::StringRef("_:<").contains(Letter);
}

} // namespace

std::string comparableName(llvm::StringRef Mangled, Detail Kept) {
  static const llvm::Regex StaticPrefix("^__nv_static_[0-9]+_.*_(_Z.*)$");
  static const llvm::Regex InternalScope("_INTERNAL_[A-Za-z0-9_]+::");
  std::string Name = StaticPrefix.sub("\\1", Mangled);
  itanium::ManglingParser<Pruner> Parser(Name.data(),
                                         Name.data() + Name.size());
  Parser.ASTAllocator.Kept = Kept;
  const itanium::Node *Tree = Name.starts_with("_Z") ? Parser.parse() : nullptr;
  if (!Tree)
    return Name;
  itanium::OutputBuffer Out;
  Tree->print(Out);
  llvm::StringRef Printed = std::string_view(Out);
  Printed.consume_front("typeinfo name for ");
  Name = Printed.str();
  std::free(Out.getBuffer());
  while (InternalScope.match(Name))
    Name = InternalScope.sub("", Name);
  return Name;
}

bool mentionsType(llvm::StringRef Function, llvm::StringRef Type, Detail Kept) {
  std::string Whole = comparableName(Function, Kept) + " ";
  std::string Part = comparableName(Type, Kept);
  for (size_t At = Whole.find(Part, 1); At != std::string::npos;
       At = Whole.find(Part, At + 1))
    if ((Whole[At - 1] == '<' || !continuesName(Whole[At - 1])) &&
        !continuesName(Whole[At + Part.size()]))
      return true;
  return false;
}

std::string plainNameOf(llvm::StringRef Mangled) {
  std::string Name = comparableName(Mangled, Detail::NameOnly);
  llvm::StringRef Plain = llvm::StringRef(Name).split('<').first;
  Plain.consume_back("()");
  return Plain.str();
}

} // namespace ksplit::toolchain
