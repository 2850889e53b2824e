#include "search/Roster.h"
#include "toolchain/MangledNames.h"

namespace ksplit::search {

using toolchain::Detail;

static std::string lastNameOf(llvm::StringRef Mangled) {
  std::string Name = toolchain::plainNameOf(Mangled);
  return Name.substr(Name.rfind(':') + 1);
}

/// A library may name its kernel otherwise for nvcc than for Clang.
static const toolchain::Figures *
findByCallable(const Source &File, const model::Callable &Runs,
               const std::set<const toolchain::Figures *> &Paired) {
  for (Detail Kept : {Detail::Parameters, Detail::NameOnly})
    for (const auto &[Mangled, Compiled] : File.Compiled)
      if (!Paired.contains(&Compiled) &&
          File.Read.LibraryKernels.contains(lastNameOf(Mangled)) &&
          toolchain::mentionsType(Mangled, Runs.Type, Kept))
        return &Compiled;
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
  for (auto &[Defined, Compiled] : Found.Modelled)
    if (!Compiled && Defined->isOfLibrary()) {
      Compiled = findByCallable(File, *Defined->Runs, Paired);
      Paired.insert(Compiled);
    }
  for (const auto &[Mangled, Compiled] : File.Compiled) {
    if (Paired.contains(&Compiled))
      continue;
    std::string Last = lastNameOf(Mangled);
    bool IsOfLibrary = File.Read.LibraryKernels.contains(Last);
    // A library may have one for each width of its indices.
    if (IsOfLibrary &&
        llvm::any_of(File.Read.Kernels, [&](const auto &Defined) {
          return Defined->isOfLibrary() &&
                 lastNameOf(Defined->MangledName) == Last &&
                 toolchain::mentionsType(Mangled, Defined->Runs->Type,
                                         Detail::Parameters);
        }))
      continue;
    Found.Others.push_back(
        {IsOfLibrary ? Last
                     : toolchain::comparableName(Mangled, Detail::NameOnly),
         Mangled, Compiled, IsOfLibrary});
  }
  auto OfLibraries =
      llvm::find_if(Found.Modelled, [](const Roster::Entry &Each) {
        return Each.Kernel->isOfLibrary();
      });
  std::ranges::sort(
      OfLibraries, Found.Modelled.end(), {}, [](const Roster::Entry &Each) {
        return std::tie(Each.Kernel->Where, Each.Kernel->DisplayName);
      });
  return Found;
}

} // namespace ksplit::search
