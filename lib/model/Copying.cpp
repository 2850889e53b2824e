#include "model/Copying.h"
#include "llvm/ADT/STLExtras.h"

namespace ksplit::model {

/// Leaves what the kernel's file does not have from a header.
static void dropShared(Excerpt &Copy, const Unit &Home) {
  auto IsShared = [&](const std::string &Header) {
    return Home.Sources.contains(Header);
  };
  llvm::erase_if(Copy.Text,
                 [&](const Quotation &Part) { return IsShared(Part.Header); });
  std::map<std::string, std::string> Macros;
  for (Quotation &Part : Copy.Text) {
    for (auto &[Name, Headers] : Part.Namespaces)
      std::erase_if(Headers, std::not_fn(IsShared));
    if (!Copy.Obstacle)
      Copy.Obstacle = Part.Obstacle;
    for (const auto &[Name, Definition] : Part.Macros)
      if (Macros.try_emplace(Name, Definition).first->second != Definition)
        Copy.refuse(Part.Where,
                    "its file has two definitions of the macro '" + Name + "'",
                    "give each its own name");
  }
  if (llvm::none_of(Copy.Text, [&](const Quotation &Part) {
        return Part.Function == Copy.function().Name;
      }))
    Copy.refuse(Copy.function().Where,
                "a header of the kernel's file defines it under some condition",
                "");
}

/// The first flag that only one has. Empty if only their order differs.
static std::string differenceOf(llvm::ArrayRef<std::string> One,
                                llvm::ArrayRef<std::string> Other) {
  for (const std::string &Flag : llvm::concat<const std::string>(One, Other))
    if (!llvm::is_contained(One, Flag) || !llvm::is_contained(Other, Flag))
      return ", such as " + Flag;
  return "";
}

static bool haveSameMeaning(const Excerpt &One, const Excerpt &Other) {
  return std::ranges::equal(One.Meaning, Other.Meaning, {}, &Entity::Hash,
                            &Entity::Hash);
}

/// Each file that has the kernel compiles the copy with its own flags.
static void compareFiles(Excerpt &Copy, const Kernel &Into, const Unit &Home,
                         llvm::ArrayRef<Unit *> Units) {
  for (const Unit *Read : Units) {
    bool Counts = llvm::any_of(Read->Kernels, [&](const auto &Defined) {
      return Defined->Where == Into.Where;
    });
    for (const Export &Exported : Read->Exports) {
      if (Exported.Text->LinkName != Copy.LinkName)
        continue;
      Counts = true;
      if (!haveSameMeaning(*Exported.Text, Copy))
        Copy.refuse(Copy.function().Where,
                    "its file is compiled twice, with different meanings", "");
    }
    if (Counts && Read->CodeFlags != Home.CodeFlags)
      Copy.refuse(Copy.function().Where,
                  "its file and the kernel's are compiled with different "
                  "flags" +
                      differenceOf(Read->CodeFlags, Home.CodeFlags),
                  "give both the same");
  }
}

static bool testsDevicePass(const Excerpt &Original,
                            llvm::ArrayRef<Unit *> Units) {
  for (const Unit *Read : Units)
    for (const Export &Exported : Read->Exports)
      if (Exported.Text.get() == &Original)
        return llvm::any_of(Read->Sources, [](const auto &File) {
          return llvm::StringRef(File.second).contains("__CUDA_ARCH__");
        });
  return false;
}

/// Of what \p Copy leaves to the linker.
static void resolveNames(Excerpt &Copy, llvm::MutableArrayRef<Excerpt> Earlier,
                         const Kernel &Into) {
  for (const Entity &Used : Copy.Meaning) {
    if (Used.LinkName.empty())
      continue;
    Excerpt *Callee =
        std::ranges::find(Earlier, Used.LinkName, &Excerpt::LinkName);
    if (Callee != Earlier.end() && !Callee->Obstacle) {
      if (Used.Name == Used.LinkName &&
          Used.Parameters != Callee->function().Parameters)
        Callee->OtherParameters.insert(Used.Parameters);
    } else if (!Into.Identifiers->contains(hashOfName(Used.Name)) &&
               Callee != Earlier.end()) {
      Copy.refuse(Callee->Obstacle->Where,
                  "it needs '" + Used.Name +
                      "', which cannot be: " + Callee->Obstacle->Message,
                  Callee->Obstacle->Remedy);
    }
  }
}

void addExcerpts(Kernel &Into, llvm::ArrayRef<Linked> Callees, const Unit &Home,
                 llvm::ArrayRef<Unit *> Units) {
  bool ShowsAddresses = llvm::any_of(Callees, [](const Linked &Callee) {
    return Callee.Text->ShowsAddresses;
  });
  bool TestsPass = Into.DependsOnDevicePass || Into.DependsOnArchitecture ||
                   llvm::any_of(Callees, [&](const Linked &Callee) {
                     return testsDevicePass(*Callee.Text, Units);
                   });
  std::vector<Excerpt> Copies;
  for (const Linked &Callee : Callees) {
    Excerpt Copy = *Callee.Text;
    Copy.Calls = Callee.Calls;
    Copy.IsCalledFromKernelsFile = Callee.IsCalledFromKernelsFile;
    dropShared(Copy, Home);
    for (const Quotation &Part : Copy.Text)
      if (Part.IsRegistered && TestsPass)
        Copy.refuse(Part.Where,
                    "the host must see a copy of this constant, and a test of "
                    "__CUDA_ARCH__ keeps the copies from it",
                    "move the constant into the function");
    compareFiles(Copy, Into, Home, Units);
    if (ShowsAddresses && !Copy.Addressed.empty())
      Copy.refuse(Copy.function().Where,
                  "a copy of '" + Copy.Addressed +
                      "' has another address, which may be kept or compared",
                  "");
    resolveNames(Copy, Copies, Into);
    Copies.push_back(std::move(Copy));
  }
  bool NeedsHost = llvm::any_of(Copies, [](const Excerpt &Copy) {
    return !Copy.Obstacle &&
           llvm::any_of(Copy.Text, std::mem_fn(&Quotation::IsRegistered));
  });
  for (Excerpt &Copy : Copies) {
    Copy.IsHiddenFromHost = !NeedsHost;
    Into.Excerpts.push_back(std::make_shared<Excerpt>(std::move(Copy)));
  }
}

} // namespace ksplit::model
