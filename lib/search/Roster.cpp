#include "search/Roster.h"
#include "toolchain/MangledNames.h"

namespace ksplit::search {

using toolchain::Detail;

/// Of several, the frontend has taken the last as well.
static const model::Kernel *callableIn(const model::Unit &Read,
                                       llvm::StringRef Mangled) {
  for (Detail Kept : {Detail::Parameters, Detail::NameOnly})
    for (const auto &Callable : llvm::reverse(Read.Callables))
      if (toolchain::mentionsType(Mangled, Callable->MangledName, Kept))
        return Callable.get();
  return nullptr;
}

Roster rosterOf(const Source &File) {
  Roster Found;
  std::set<const toolchain::Figures *> Paired;
  for (const auto &Defined : File.Read.Kernels) {
    Found.Modelled.push_back(
        {Defined, toolchain::findFigures(File.Compiled, Defined->MangledName)});
    Paired.insert(Found.Modelled.back().Compiled);
  }
  for (const auto &[Mangled, Compiled] : File.Compiled) {
    if (Paired.contains(&Compiled))
      continue;
    std::string Name = toolchain::plainNameOf(Mangled);
    std::string Last = Name.substr(Name.rfind(':') + 1);
    bool IsOfLibrary = File.Read.LibraryKernels.contains(Last);
    if (const model::Kernel *Callable =
            IsOfLibrary ? callableIn(File.Read, Mangled) : nullptr) {
      auto Running = std::make_shared<model::Kernel>(*Callable);
      Running->MangledName = Mangled;
      Found.Modelled.push_back({std::move(Running), &Compiled});
    } else {
      Found.Others.push_back(
          {IsOfLibrary ? Last
                       : toolchain::comparableName(Mangled, Detail::NameOnly),
           Mangled, Compiled, IsOfLibrary});
    }
  }
  std::sort(Found.Modelled.begin() + File.Read.Kernels.size(),
            Found.Modelled.end(),
            [](const Roster::Entry &Left, const Roster::Entry &Right) {
              return std::tie(Left.Kernel->Where, Left.Kernel->MangledName) <
                     std::tie(Right.Kernel->Where, Right.Kernel->MangledName);
            });
  return Found;
}

} // namespace ksplit::search
