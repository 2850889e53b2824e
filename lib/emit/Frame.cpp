#include "emit/Frame.h"
#include "emit/StageValues.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using llvm::formatv;

void printFrame(const model::Kernel &Kernel, const program::Variant &Variant,
                const VariantNames &Names, Writer &Out) {
  std::vector<std::string> Members;
  for (const FrameMember &Own : frameMembersOf(Variant))
    Members.push_back(Own.Type + " " + Own.Name + ";");
  for (llvm::ArrayRef<unsigned> Slot : Variant.Slots) {
    // The fields of a slot have one type.
    std::string Declaration =
        fieldType(Kernel, Variant.Fields[Slot.front()]) + " " +
        llvm::join(
            llvm::map_range(
                Slot, [&](unsigned Index) { return Names.Fields[Index]; }),
            ", ") +
        ";";
    Members.push_back(Slot.size() > 1 ? "union { " + Declaration + " };"
                                      : Declaration);
  }
  if (!Variant.RecordedCuts.empty())
    Members.push_back(inRuntime("Field<uint8_t> ") + Names.Record + ";");
  Out.record(formatv("struct {0} : {1}<{2}>", Names.Frame,
                     inRuntime("WarpFrame"), Variant.FrameBytes),
             Members);
}

} // namespace ksplit::emit
