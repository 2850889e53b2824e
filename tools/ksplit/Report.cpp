#include "present/Report.h"
#include "Subcommands.h"
#include "driver/Planning.h"
#include "present/Page.h"

namespace ksplit::tool {

int report(const Options &Invocation) {
  auto Plans = planKernels(Invocation);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->Sources.empty())
    return Failed;
  const search::Decisions &Outcome = (*Plans)->Outcome;
  if (Invocation.Output == Format::Html) {
    auto Page =
        present::renderPage(Outcome, [&](const search::Decision &Verdict) {
          return patchOf(**Plans, Invocation, Verdict);
        });
    if (!Page)
      return failWith(Page.takeError());
    llvm::outs() << *Page;
  } else if (Invocation.Output == Format::Json) {
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(Outcome));
  } else {
    present::printReport(llvm::outs(), Outcome);
  }
  return (*Plans)->exitStatus();
}

} // namespace ksplit::tool
