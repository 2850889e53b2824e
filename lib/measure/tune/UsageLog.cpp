#include "measure/tune/UsageLog.h"
#include "plan/Constants.h"

namespace ksplit::measure {

bool UsageLog::add(const llvm::json::Object &Line) {
  auto Text = [&](llvm::StringRef Key) {
    return Line.getString(Key).value_or("").str();
  };
  std::string Event = Text("event");
  if (Event == "symbol") {
    Symbols[Text("kernel")].insert(Text("symbol"));
  } else if (Event == "ran") {
    Times[Text("symbol")] += Line.getNumber("nanoseconds").value_or(0);
  } else if (Event == "arguments") {
    // A kernel may have no integer argument.
    plan::Constants Values =
        llvm::expectedToOptional(plan::parseConstants(Text("values")))
            .value_or(plan::Constants());
    Kernels[Text("kernel")].Arguments[Values] +=
        Line.getNumber("threads").value_or(0);
    Kernels[Text("kernel")].Grids.insert(Line.getInteger("grid").value_or(0));
  } else {
    return false;
  }
  return true;
}

search::Usage UsageLog::usage() const {
  search::Usage All = Kernels;
  double Whole = llvm::sum_of(llvm::make_second_range(Times));
  for (const auto &[Name, Own] : Symbols)
    for (const std::string &Symbol : Own)
      if (auto Time = Times.find(Symbol); Time != Times.end() && Whole > 0)
        All[Name].Share = All[Name].Share.value_or(0) + Time->second / Whole;
  return All;
}

} // namespace ksplit::measure
