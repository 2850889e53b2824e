#include "program/frame/Slots.h"

namespace ksplit::program {
using namespace analysis;

std::vector<std::vector<unsigned>> assignSlots(const model::Kernel &Kernel,
                                               const Variant &Built) {
  std::vector<unsigned> BySave;
  std::map<unsigned, size_t> FirstSave;
  std::map<unsigned, size_t> LastRestore;
  std::map<unsigned, size_t> LastSave;
  for (auto [Index, Part] : llvm::enumerate(Built.Stages))
    forEachNode(Part.Body, [&](const Node &Carry) {
      if (Carry.Part != Role::Carry || !Built.Fields[Carry.Tag].isInFrame())
        return;
      (Carry.IsReplayed ? LastRestore : LastSave)[Carry.Tag] = Index;
      if (FirstSave.try_emplace(Carry.Tag, Index).second)
        BySave.push_back(Carry.Tag);
    });

  // Within a stage a thread restores before it saves. Only fields of one type
  // give each lane the same bytes. In a loop, an earlier stage runs again.
  std::vector<std::vector<unsigned>> Slots;
  for (unsigned Next : BySave) {
    const model::Place &Own = Kernel.Places[Built.Fields[Next].Place];
    auto Free = llvm::find_if(Slots, [&](const std::vector<unsigned> &Slot) {
      return Built.Loops.empty() && !Own.Type.empty() &&
             Kernel.Places[Built.Fields[Slot.back()].Place].Type == Own.Type &&
             LastRestore[Slot.back()] <= FirstSave[Next] &&
             LastSave[Slot.back()] < FirstSave[Next];
    });
    (Free == Slots.end() ? Slots.emplace_back() : *Free).push_back(Next);
  }
  return Slots;
}

} // namespace ksplit::program
