#include "present/Report.h"
#include "Planning.h"

namespace ksplit::tool {

int report(const Options &Given) {
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  const search::Decisions &Made = (*Plans)->Made;
  if (Given.Output == Format::Json)
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(Made));
  else
    present::printReport(llvm::outs(), Made);
  return Made.Errors.empty() ? Done : Failed;
}

} // namespace ksplit::tool
