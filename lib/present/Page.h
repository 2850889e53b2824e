// `report --format html`: one page that needs no other file and no script.
#ifndef KSPLIT_PRESENT_PAGE_H
#define KSPLIT_PRESENT_PAGE_H

#include "search/Planner.h"

namespace ksplit::present {

/// The patch that would split this kernel alone, without the runtime.
using PatchOf =
    llvm::function_ref<llvm::Expected<std::string>(const search::Decision &)>;

llvm::Expected<std::string> renderPage(const search::Decisions &Outcome,
                                       PatchOf Patch);

} // namespace ksplit::present

#endif
