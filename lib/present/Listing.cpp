#include "present/Listing.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::present {
using model::Statement;

/// Those that resume at a cut, by their numbers among all stages.
static std::map<size_t, const program::Stage *>
laterStages(const search::Decision &Made) {
  std::map<size_t, const program::Stage *> Later;
  if (Made.Best)
    for (auto [Index, Stage] : llvm::enumerate(Made.Best->Program->stages()))
      if (Stage->Number != 0)
        Later[Index + 1] = Stage;
  return Later;
}

static Listing list(const search::Decision &Made, const std::string &Function,
                    const Statement &Body, unsigned FirstLine) {
  Listing Result{Function, Body.Where.File};
  auto Text = Made.Kernel->In->Read.Sources.find(Result.File);
  if (Text == Made.Kernel->In->Read.Sources.end())
    return Result;
  std::map<unsigned, unsigned> Live =
      search::liveRegistersByLine(*Made.Kernel->Analysis, Body);
  unsigned Number = 0;
  for (llvm::StringRef Line : llvm::split(Text->second, '\n')) {
    ++Number;
    if (Number < FirstLine || Number > Body.LastLine)
      continue;
    ListedLine Next{Number, Line.rtrim('\r'), Live[Number]};
    for (auto [StageNumber, Stage] : laterStages(Made))
      if (Stage->From.File == Result.File && Stage->From.Line == Number)
        (Stage->IsAfter ? Next.StagesAfter : Next.StagesBefore)
            .push_back(StageNumber);
    Result.Lines.push_back(std::move(Next));
  }
  return Result;
}

std::vector<Listing> listingsOf(const search::Decision &Made) {
  const model::Kernel &Kernel = Made.kernel();
  std::vector<Location> Wanted;
  for (const search::HeavyPoint &Each : Made.Kernel->Weight)
    Wanted.push_back(Each.Where);
  for (auto [Number, Stage] : laterStages(Made))
    Wanted.push_back(Stage->From);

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
