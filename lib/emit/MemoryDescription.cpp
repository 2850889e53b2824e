#include "emit/MemoryDescription.h"
#include "emit/Checks.h"
#include "emit/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

void printMemoryDescription(const Facts &Known, Writer &Out) {
  const Kernel &Kernel = Known.kernel();
  const PointsTo &Pointers = Known.pointers();
  std::set<ObjectId> Reached;
  std::set<ObjectId> Written;
  std::set<ObjectId> Atomics;
  bool WritesSurface = false;
  for (auto [Each, Times] : Known.effects().Accesses) {
    Reached.insert(Each->Objects.begin(), Each->Objects.end());
    if (Each->Writes)
      Written.insert(Each->Objects.begin(), Each->Objects.end());
    WritesSurface |= Each->Source->Text == "surface";
    if (Each->Source->Does & Atomic)
      Atomics.insert(Each->Objects.begin(), Each->Objects.end());
  }
  auto Describe = [&](const Element &Holds, ObjectId Id) -> std::string {
    return llvm::formatv("{0}, \"{1}\", {2})", Holds.Size, Holds.Reals,
                         Atomics.contains(Id));
  };
  std::vector<std::string> Arguments;
  // A struct's unused members may hold any bits.
  for (auto [Id, Each] : llvm::enumerate(Kernel.Places))
    if (Kernel.Variables[Each.Owner].Kind == Storage::Parameter &&
        (Reached.contains(Kernel.Variables.size() + Id) ||
         Pointers.hasEscaped(Kernel.Variables.size() + Id)) &&
        Each.IsPointer && Each.Path &&
        !llvm::StringRef(Each.Type).contains("(*)(")) {
      std::string Name = argumentText(Kernel, Id);
      Arguments.push_back("ksplit::argument(" + stringLiteral(Name) + ", " +
                          Name + ", " +
                          Describe(Each.Pointee, Kernel.Variables.size() + Id));
    }
  std::vector<std::string> Symbols;
  std::string Unseen = Known.effects().Does & Heap
                           ? "the kernel uses device malloc"
                       : WritesSurface ? "the kernel writes a surface"
                                       : "";
  for (auto [Id, Each] : llvm::enumerate(Kernel.Variables)) {
    bool MayChange =
        Written.contains(Id) || Written.contains(Pointers.anyMemory());
    if (Each.Kind != Storage::Global || Each.SameAs != None || !MayChange)
      continue;
    if (Each.Symbol.empty())
      Unseen = "the kernel may write '" + Each.Name +
               "', which the host cannot name";
    else
      Symbols.push_back("ksplit::symbol(" + stringLiteral(Each.Name) + ", " +
                        Each.Symbol + ", " + Describe(Each.Holds, Id));
  }
  Out.line("{" + llvm::join(Arguments, ", ") + "},");
  Out.line("{" + llvm::join(Symbols, ", ") + "},");
  Out.line(Unseen.empty() ? "nullptr" : stringLiteral(Unseen));
}

} // namespace ksplit::emit
