#include "present/Listing.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::present {
using model::Statement;

static llvm::ArrayRef<program::Stage>
laterStages(const search::Decision &Made) {
  if (!Made.Best || Made.Best->Parts.isDispatch())
    return {};
  return llvm::ArrayRef(Made.Best->Parts.Stages).drop_front();
}

static Listing list(const search::Decision &Made, const std::string &Function,
                    const Statement &Body, unsigned FirstLine) {
  Listing Result{Function, Body.Where.File};
  auto Text = Made.In->Read.Sources.find(Result.File);
  if (Text == Made.In->Read.Sources.end())
    return Result;
  std::map<unsigned, unsigned> Live =
      search::liveRegistersByLine(*Made.Known, Body);
  unsigned Number = 0;
  for (llvm::StringRef Line : llvm::split(Text->second, '\n')) {
    ++Number;
    if (Number < FirstLine || Number > Body.LastLine)
      continue;
    ListedLine Next{Number, Line.rtrim('\r'), Live[Number]};
    for (auto [Index, Each] : llvm::enumerate(laterStages(Made)))
      if (Each.From.File == Result.File && Each.From.Line == Number)
        (Each.IsAfter ? Next.StagesAfter : Next.StagesBefore)
            .push_back(Index + 2);
    Result.Lines.push_back(std::move(Next));
  }
  return Result;
}

std::vector<Listing> listingsOf(const search::Decision &Made) {
  const model::Kernel &Kernel = Made.kernel();
  std::vector<Location> Wanted;
  for (const search::HeavyPoint &Each : Made.Weight)
    Wanted.push_back(Each.Where);
  for (const program::Stage &Each : laterStages(Made))
    Wanted.push_back(Each.From);

  std::vector<Listing> All;
  auto Add = [&](const std::string &Function, const Statement &Body,
                 unsigned FirstLine) {
    size_t Held = std::erase_if(Wanted, [&](const Location &At) {
      return At.File == Body.Where.File && At.Line >= FirstLine &&
             At.Line <= Body.LastLine;
    });
    if (Held || All.empty())
      All.push_back(list(Made, Function, Body, FirstLine));
  };
  Add(Kernel.Name, Kernel.Body, Kernel.Where.Line);
  for (const model::Call &Each : Kernel.Calls)
    if (!Each.IsConditional)
      Add(Each.Callee, Each.Body, Each.Body.Where.Line);
  return All;
}

} // namespace ksplit::present
