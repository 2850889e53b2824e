#include "emit/MemoryDescription.h"
#include "analysis/host/HostText.h"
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
  for (auto [Each, Times] : Known.effects().Accesses) {
    Reached.insert(Each->Objects.begin(), Each->Objects.end());
    if (Each->Writes)
      Written.insert(Each->Objects.begin(), Each->Objects.end());
    if (Each->Source->Does & Atomic)
      Atomics.insert(Each->Objects.begin(), Each->Objects.end());
  }
  auto Describe = [&](const Element &Holds, ObjectId Id) -> std::string {
    return llvm::formatv("{0}, \"{1}\", {2})", Holds.Size, Holds.Reals,
                         Atomics.contains(Id));
  };
  std::vector<std::string> Listed;
  // What stays in it is written by a way that the checker is not told of.
  std::set<ObjectId> Unlisted = Written;
  // A struct's unused members may hold any bits.
  for (auto [Id, Each] : llvm::enumerate(Kernel.Places))
    if (Kernel.Variables[Each.Owner].Kind == Storage::Parameter &&
        (Reached.contains(Kernel.Variables.size() + Id) ||
         Pointers.hasEscaped(Kernel.Variables.size() + Id)) &&
        Each.IsPointer && Each.Path &&
        !llvm::StringRef(Each.Type).contains("(*)(")) {
      std::string Name = argumentText(Kernel, Id);
      Unlisted.erase(Kernel.Variables.size() + Id);
      Listed.push_back("ksplit2::argument(" + stringLiteral(Name) + ", " +
                       Name + ", " +
                       Describe(Each.Pointee, Kernel.Variables.size() + Id));
    }
  std::string Refusal =
      Known.effects().Does & Heap ? "the kernel uses device malloc" : "";
  for (auto [Id, Each] : llvm::enumerate(Kernel.Variables)) {
    bool MayChange =
        Written.contains(Id) || Written.contains(Pointers.anyMemory());
    if (Each.Kind != Storage::Global || !Each.Symbol.empty())
      Unlisted.erase(Id);
    if (Each.Kind != Storage::Global || Each.SameAs != None || !MayChange)
      continue;
    if (!Each.Symbol.empty())
      Listed.push_back("ksplit2::symbol(" + stringLiteral(Each.Name) + ", " +
                       Each.Symbol + ", " + Describe(Each.Holds, Id));
    // Without its type, another order of its sums would pass for a fault.
    else if (Atomics.contains(Id) && !Each.Holds.Reals.empty())
      Refusal = "the kernel has floating-point atomics on '" + Each.Name +
                "', which the host cannot name";
  }
  std::vector<std::string> Values;
  if (!Unlisted.empty())
    for (const Parameter &Each : Kernel.Parameters)
      Values.push_back("ksplit2::bytesOf(" + Kernel.Variables[Each.Id].Name +
                       ")");
  Out.line((Refusal.empty() ? "nullptr" : stringLiteral(Refusal)) + ",");
  Out.line("ksplit2::thisModule(),");
  Out.line("{" + llvm::join(Listed, ", ") + "},");
  Out.line("/*writesAnywhere=*/" + llvm::toStringRef(!Unlisted.empty()) + ",");
  Out.line("{" + llvm::join(Values, ", ") + "}");
}

} // namespace ksplit::emit
