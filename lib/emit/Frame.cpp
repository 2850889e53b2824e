#include "emit/Frame.h"
#include "emit/StageValues.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::emit {
using llvm::formatv;

void printFrame(const model::Kernel &Kernel, const program::Variant &Variant,
                const VariantNames &Names, Writer &Out) {
  std::vector<std::string> Members;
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
    Members.push_back("ksplit2::Field<uint8_t> " + Names.Record + ";");
  // An unnamed namespace would make nvcc's stubs ambiguous beside the user's
  // own.
  uint64_t Hash =
      llvm::xxh3_64bits(Kernel.Scope + Names.Frame + llvm::join(Members, ""));
  Out.line("inline namespace layout_" + llvm::utohexstr(uint32_t(Hash), true) +
           " { // Another library may have a frame of this name.");
  Out.open(formatv("struct {0} : ksplit2::WarpFrame</*BytesPerThread=*/{1}> {{",
                   Names.Frame, Variant.FrameBytes));
  for (const std::string &Member : Members)
    Out.line(Member);
  Out.close("};");
  Out.line("}");
}

} // namespace ksplit::emit
