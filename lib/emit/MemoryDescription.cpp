#include "emit/MemoryDescription.h"
#include "analysis/host/HostText.h"
#include "emit/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

void printMemoryDescription(const Facts &Analysis, Writer &Out) {
  const Kernel &Kernel = Analysis.kernel();
  const PointsTo &Pointers = Analysis.pointers();
  std::set<ObjectId> Reached;
  std::set<ObjectId> Written;
  std::set<ObjectId> Atomics;
  for (auto [Touch, Times] : Analysis.effects().Accesses) {
    Reached.insert(Touch->Objects.begin(), Touch->Objects.end());
    if (Touch->Writes)
      Written.insert(Touch->Objects.begin(), Touch->Objects.end());
    if (Touch->Source->Does & Atomic)
      Atomics.insert(Touch->Objects.begin(), Touch->Objects.end());
  }
  auto Describe = [&](const Element &Holds, ObjectId Id) -> std::string {
    return llvm::formatv("{0}, \"{1}\", {2})", Holds.Size, Holds.Reals,
                         Atomics.contains(Id));
  };
  std::vector<std::string> Listed;
  // What stays in it is written by a way that the checker is not told of.
  std::set<ObjectId> Unlisted = Written;
  // A struct's unused members may hold any bits.
  for (auto [Id, Held] : llvm::enumerate(Kernel.Places))
    if (Kernel.Variables[Held.Owner].Kind == Storage::Parameter &&
        (Reached.contains(Kernel.Variables.size() + Id) ||
         Pointers.hasEscaped(Kernel.Variables.size() + Id)) &&
        Held.IsPointer && (Held.Path || Kernel.Runs) &&
        !llvm::StringRef(Held.Type).contains("(*)(")) {
      std::string Name = argumentText(Kernel, Id);
      Unlisted.erase(Kernel.Variables.size() + Id);
      Listed.push_back(
          inRuntime("argument(") +
          stringLiteral(Held.Path
                            ? Name
                            : llvm::formatv("the pointer at byte {0} of {1}",
                                            Held.Offset,
                                            Kernel.Variables[Held.Owner].Name)
                                  .str()) +
          ", " + Name + ", " +
          Describe(Held.Pointee, Kernel.Variables.size() + Id));
    }
  std::string Refusal =
      Analysis.effects().Does & Heap ? "the kernel uses device malloc" : "";
  for (auto [Id, Named] : llvm::enumerate(Kernel.Variables)) {
    bool MayChange =
        Written.contains(Id) || Written.contains(Pointers.anyMemory());
    if (Named.Kind != Storage::Global || !Named.Symbol.empty())
      Unlisted.erase(Id);
    if (Named.Kind != Storage::Global || Named.SameAs != None || !MayChange)
      continue;
    if (!Named.Symbol.empty())
      Listed.push_back(inRuntime("symbol(") + stringLiteral(Named.Name) + ", " +
                       Named.Symbol + ", " + Describe(Named.Holds, Id));
    // Without its type, another order of its sums would pass for a fault.
    else if (Atomics.contains(Id) && !Named.Holds.Reals.empty())
      Refusal = "the kernel has floating-point atomics on '" + Named.Name +
                "', which the host cannot name";
  }
  std::vector<std::string> Values;
  if (!Unlisted.empty())
    for (const Parameter &Declared : Kernel.Parameters)
      Values.push_back(inRuntime("bytesOf(") +
                       Kernel.Variables[Declared.Id].Name + ")");
  Out.line((Refusal.empty() ? "nullptr" : stringLiteral(Refusal)) + ",");
  Out.line(inRuntime("thisModule(),"));
  Out.line("{" + llvm::join(Listed, ", ") + "},");
  Out.line("/*writesAnywhere=*/" + llvm::toStringRef(!Unlisted.empty()) + ",");
  Out.line("{" + llvm::join(Values, ", ") + "}");
}

} // namespace ksplit::emit
