#include "analysis/loops/Locals.h"

namespace ksplit::analysis {
using model::PlaceId;

bool Cell::mayMeet(const Cell &Other) const {
  return Base == Anywhere || Base != Other.Base ||
         (Offset < Other.Offset + Other.Size && Other.Offset < Offset + Size);
}

bool Cell::contains(const Cell &Other) const {
  return Base != Anywhere && Base == Other.Base && Offset <= Other.Offset &&
         Other.Offset + Other.Size <= Offset + Size;
}

static bool covers(const std::set<Cell> &Cells, const Cell &Sought) {
  if (Sought.Base == Cell::Anywhere)
    return false;
  int64_t Reached = Sought.Offset;
  for (const Cell &Next : Cells)
    if (Next.Base == Sought.Base && Next.Offset <= Reached)
      Reached = std::max(Reached, Next.Offset + Next.Size);
  return Reached >= Sought.Offset + Sought.Size;
}

void Locals::write(PlaceId Place, const Cell &Whole, const Write &Made,
                   bool IsCertain) {
  std::shared_ptr<History> &Own = Histories[Place];
  if (Own.use_count() != 1)
    Own = std::make_shared<History>(Own ? *Own : History());
  if (IsCertain && Made.At.Base != Cell::Anywhere) {
    std::erase_if(Own->Possible, [&](const Write &Earlier) {
      return Made.At == Whole || Made.At.contains(Earlier.At);
    });
    Own->Certain.insert(Made.At);
  }
  Own->Possible.insert(Made);
}

std::vector<Locals::Write> Locals::writesOf(PlaceId Place,
                                            const Cell &At) const {
  std::vector<Write> Seen;
  if (auto Own = Histories.find(Place); Own != Histories.end())
    llvm::copy_if(Own->second->Possible, std::back_inserter(Seen),
                  [&](const Write &Made) { return At.mayMeet(Made.At); });
  return Seen;
}

bool Locals::isWritten(PlaceId Place, const Cell &Whole, const Cell &At) const {
  auto Own = Histories.find(Place);
  return Own != Histories.end() && (covers(Own->second->Certain, At) ||
                                    covers(Own->second->Certain, Whole));
}

void Locals::join(const Locals &Other) {
  if (!Other.IsReached)
    return;
  if (!IsReached) {
    *this = Other;
    return;
  }
  std::erase_if(Values, [&](const auto &Known) {
    auto Theirs = Other.Values.find(Known.first);
    return Theirs == Other.Values.end() || Theirs->second != Known.second;
  });
  for (PlaceId Place : llvm::make_first_range(Other.Histories))
    Histories.try_emplace(Place);
  const History Unwritten;
  for (auto &[Place, Own] : Histories) {
    auto Entry = Other.Histories.find(Place);
    if (Entry != Other.Histories.end() && Entry->second == Own)
      continue;
    const History &Ours = Own ? *Own : Unwritten;
    const History &Theirs =
        Entry == Other.Histories.end() ? Unwritten : *Entry->second;
    History Both{Ours.Possible};
    Both.Possible.insert(Theirs.Possible.begin(), Theirs.Possible.end());
    for (auto [One, Rest] : {std::tie(Ours, Theirs), std::tie(Theirs, Ours)})
      for (const Cell &Written : One.Certain)
        if (covers(Rest.Certain, Written))
          Both.Certain.insert(Written);
    Own = std::make_shared<History>(std::move(Both));
  }
}

} // namespace ksplit::analysis
