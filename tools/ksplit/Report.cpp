#include "present/Report.h"
#include "Subcommands.h"
#include "driver/Planning.h"
#include "present/Page.h"

namespace ksplit::tool {

int report(const Options &Given) {
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->Sources.empty())
    return Failed;
  const search::Decisions &Made = (*Plans)->Made;
  if (Given.Output == Format::Html) {
    auto Page = present::renderPage(Made, [&](const search::Decision &Each) {
      return patchOf(**Plans, Given, Each);
    });
    if (!Page)
      return failWith(Page.takeError());
    llvm::outs() << *Page;
  } else if (Given.Output == Format::Json) {
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(Made));
  } else {
    present::printReport(llvm::outs(), Made);
  }
  return (*Plans)->exitStatus();
}

} // namespace ksplit::tool
