#include "present/Listing.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::present {
using model::Statement;

/// Those that resume at a cut, by their numbers among all stages.
static std::map<size_t, const program::Stage *>
laterStages(const search::Decision &Verdict) {
  std::map<size_t, const program::Stage *> Later;
  if (Verdict.Best)
    for (auto [Index, Stage] : llvm::enumerate(Verdict.Best->Program->stages()))
      if (Stage->Number != 0)
        Later[Index + 1] = Stage;
  return Later;
}

static Listing list(const search::Decision &Verdict,
                    const std::string &Function, const Statement &Body,
                    unsigned FirstLine) {
  Listing Result{Function, Body.Where.File};
  auto Text = Verdict.Kernel->In->Read.Sources.find(Result.File);
  if (Text == Verdict.Kernel->In->Read.Sources.end())
    return Result;
  std::map<unsigned, unsigned> Live = search::liveRegistersByLine(
      *Verdict.Kernel->Analysis, Verdict.Kernel->Compiled, Body);
  unsigned Number = 0;
  for (llvm::StringRef Line : llvm::split(Text->second, '\n')) {
    ++Number;
    if (Number < FirstLine || Number > Body.LastLine)
      continue;
    ListedLine Next{Number, Line.rtrim('\r'), Live[Number]};
    for (auto [StageNumber, Stage] : laterStages(Verdict))
      if (Stage->From.File == Result.File && Stage->From.Line == Number)
        (Stage->IsAfter ? Next.StagesAfter : Next.StagesBefore)
            .push_back(StageNumber);
    Result.Lines.push_back(std::move(Next));
  }
  return Result;
}

std::vector<Listing> listingsOf(const search::Decision &Verdict) {
  const model::Kernel &Kernel = Verdict.kernel();
  std::vector<Location> Places;
  for (const search::HeavyPoint &Point : Verdict.Kernel->Weight)
    Places.push_back(Point.Where);
  for (auto [Number, Stage] : laterStages(Verdict))
    Places.push_back(Stage->From);

  std::vector<Listing> All;
  auto Add = [&](const std::string &Function, const Statement &Body,
                 unsigned FirstLine) {
    size_t Held = std::erase_if(Places, [&](const Location &At) {
      return At.File == Body.Where.File && At.Line >= FirstLine &&
             At.Line <= Body.LastLine;
    });
    if (Held || All.empty())
      All.push_back(list(Verdict, Function, Body, FirstLine));
  };
  Add(Kernel.launched().Name, Kernel.Body, Kernel.launched().Where.Line);
  for (const model::Call &Site : Kernel.Calls)
    if (!Site.IsConditional)
      Add(Site.Callee, Site.Body, Site.Body.Where.Line);
  return All;
}

} // namespace ksplit::present
