#include "emit/Declarations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace model;
using llvm::formatv;

static std::string qualifiedType(const Variable &Named) {
  return Named.IsVolatile
             ? "volatile " + inRuntime("Identity<") + Named.Type + ">"
             : Named.Type;
}

std::string movedDeclaration(const Kernel &Kernel,
                             const program::Variant &Variant, VariableId Id,
                             bool Starts) {
  const Variable &Named = Kernel.Variables[Id];
  std::string Arguments =
      formatv("({0}, /*clears=*/{1});", Variant.Moved.at(Id),
              Starts && Named.Starts == Initial::Zero);
  std::string Arrays = localName(Kernel, "arrays");
  if (Named.IsOnlySubscripted)
    return formatv("const auto {0} = {1}.interleaved<{2}>{3}", Named.Name,
                   Arrays, Named.Type, Arguments);
  return formatv("auto &{0} = {1}.contiguous<{2}, {3}>{4}", Named.Name, Arrays,
                 Named.Type, program::movedBytesOf(Named), Arguments);
}

std::optional<std::string> relocatedDeclaration(const Kernel &Kernel,
                                                const program::Variant &Variant,
                                                const VariantNames &Names,
                                                const analysis::Node &Code,
                                                llvm::StringRef Text) {
  bool DeclaresType = llvm::any_of(Code.Declares, [&](VariableId Id) {
    return Kernel.Variables[Id].Kind == Storage::Name;
  });
  std::vector<std::string> Lines;
  for (VariableId Id : Code.Declares) {
    const Variable &Named = Kernel.Variables[Id];
    if (Variant.Moved.contains(Id))
      Lines.push_back(movedDeclaration(Kernel, Variant, Id, true));
    if (!Variant.Hoisted.contains(objectOf(Kernel, Id)))
      continue;
    const std::string &Room = Names.Shared.at(objectOf(Kernel, Id));
    // Only the declaration itself can name such a type. It takes no memory, as
    // nothing uses it.
    if (Named.Type.empty() || DeclaresType)
      Lines.push_back(formatv("auto &{0} = *[&] {{ {1}\nreturn "
                              "&{3}<decltype({0})>({2}); }();",
                              Named.Name, Text, Room, inRuntime("sharedAs")));
    else
      Lines.push_back(formatv("auto &{0} = {1}<{2}>({3});", Named.Name,
                              inRuntime("sharedAs"), qualifiedType(Named),
                              Room));
  }
  return Lines.empty() ? std::nullopt : std::optional(llvm::join(Lines, " "));
}

} // namespace ksplit::emit
