#include "rewrite/HandOver.h"
#include "support/RuntimeNames.h"
#include "toolchain/MangledNames.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace ksplit::rewrite {

static std::string entryOf(const std::string &Mangled) {
  return runtimeNamespace() + "_entry_" + Mangled;
}

bool takesHandOver(const model::Kernel &Defined) {
  return !Defined.HasInternalLinkage && Defined.TemplateParameters.empty() &&
         !Defined.Runs;
}

static bool definesKernel(const model::Unit &Read, const std::string &Mangled) {
  return llvm::any_of(Read.Kernels, [&](const auto &Defined) {
    return Defined->MangledName == Mangled;
  });
}

void offerWrapper(llvm::ArrayRef<const model::Unit *> Units,
                  const emit::Family &Group, emit::Edits &Out) {
  const model::Kernel &Defined = Group.kernel();
  if (!takesHandOver(Defined))
    return;
  // Another shared library may have a kernel of the same name.
  std::string Code = llvm::formatv(
      "\n\nextern \"C\" __attribute__((weak)) void *{0}(void *{4}_kernel) {{\n"
      "  auto {4}_stub = {3}(::{1}{5});\n"
      "  decltype({4}_stub) {4}_own = ::{1}{2};\n"
      "  return {4}_kernel == (void *){4}_own ? (void *){4}_stub : "
      "{4}_kernel;\n}\n",
      entryOf(Defined.MangledName), Defined.Scope, Defined.Name,
      runtimeMacro("THROUGH"), runtimeNamespace(), Group.Wrapper);
  for (const model::Unit *Read : Units)
    if (definesKernel(*Read, Defined.MangledName))
      Out.insert(Read->Path, Out.original(Read->Path).size(), Code);
}

/// A cast that picks the kernel among its overloads. Empty if it has none.
static std::string castFor(const model::Unit &Read, const std::string &Mangled,
                           const std::string &Name) {
  llvm::Regex Declaration("void[[:space:]][^;{}]*[[:<:]]" +
                          llvm::Regex::escape(Name) + "[[:space:]]*\\(");
  unsigned Count = 0;
  for (llvm::StringRef Text : llvm::make_second_range(Read.Sources))
    for (llvm::SmallVector<llvm::StringRef> Match;
         Text.contains(Name) && Declaration.match(Text, &Match); ++Count)
      Text = Text.drop_front(Match.front().end() - Text.begin());
  llvm::ItaniumPartialDemangler Parts;
  if (Count < 2 || Parts.partialDemangle(Mangled.c_str()))
    return "";
  std::unique_ptr<char, void (*)(void *)> Parameters(
      Parts.getFunctionParameters(nullptr, nullptr), std::free);
  return Parameters ? "(void (*)" + std::string(Parameters.get()) + ")" : "";
}

/// Empty if the launch can be handed over.
static llvm::StringRef whyNoHandOver(const model::LaunchSite &Site,
                                     const std::string &Root) {
  if (Site.Obstacle || Site.Form == model::LaunchForm::ByAddress)
    return "it is no plain <<<...>>> in host code";
  if (Site.Kernels.size() != 1 ||
      llvm::StringRef(llvm::demangle(*Site.Kernels.begin()))
          .starts_with("void "))
    return "the kernel is a template or depends on one";
  if (Site.TakesDefault)
    return "it takes a default argument";
  return isWithin(Site.Where.File, Root) ? "" : "it is outside the root";
}

static void prepend(const std::string &File, std::string Lines,
                    emit::Edits &Out) {
  constexpr llvm::StringRef ByteOrderMark = "\xEF\xBB\xBF";
  bool HasMark = Out.original(File).starts_with(ByteOrderMark);
  Out.insert(File, HasMark ? ByteOrderMark.size() : 0, std::move(Lines));
}

void mapFirstLine(const std::string &File, emit::Edits &Out) {
  prepend(File, emit::lineDirective({File, 1}) + "\n", Out);
}

static void declareEntries(const model::Unit &Read,
                           const std::set<std::string> &Entries,
                           emit::Edits &Out) {
  std::string Code = llvm::formatv(
      "template <class Kernel>\nstatic inline Kernel *{0}_either(Kernel "
      "*kernel, void *(*entry)(void *)) {{\n"
      "  return entry ? (Kernel *)entry((void *)kernel) : kernel;\n}\n",
      runtimeNamespace());
  for (const std::string &Entry : Entries)
    Code += "extern \"C\" __attribute__((weak)) void *" + Entry + "(void *);\n";
  prepend(Read.Path, Code, Out);
}

std::vector<Diagnostic> handOverLaunches(
    llvm::ArrayRef<const model::Unit *> Units, const std::string &Root,
    llvm::function_ref<bool(llvm::StringRef)> MayBeSplit, emit::Edits &Out) {
  auto IsRead = [&](const std::string &Mangled) {
    return llvm::any_of(Units, [&](const model::Unit *Read) {
      return definesKernel(*Read, Mangled);
    });
  };
  std::vector<Diagnostic> Warnings;
  for (const model::Unit *Read : Units) {
    std::set<std::string> Entries;
    for (const model::LaunchSite &Site : Read->Launches) {
      if (Site.Kernels.empty() || llvm::any_of(Site.Kernels, IsRead))
        continue;
      const std::string &Mangled = *Site.Kernels.begin();
      std::string Name = toolchain::plainNameOf(Mangled);
      Name.erase(0, Name.rfind(':') + 1);
      if (Read->LibraryKernels.contains(Name) || !MayBeSplit(Name))
        continue;
      if (llvm::StringRef Why = whyNoHandOver(Site, Root); !Why.empty()) {
        Warnings.push_back(
            {Site.Where, Problem::Launch,
             "this launch runs the original even if another file splits '" +
                 Name + "', as " + Why.str(),
             "launch it from the file that defines it, or use `ksplit split`"});
        continue;
      }
      unsigned End =
          Site.Form == model::LaunchForm::Direct ? Site.NameEnd : Site.End;
      Out.replace(
          Site.Where.File, Site.Begin, End,
          llvm::formatv("{0}_either({1}{2}, {3})", runtimeNamespace(),
                        castFor(*Read, Mangled, Name),
                        Out.original(Site.Where.File).slice(Site.Begin, End),
                        entryOf(Mangled)));
      Entries.insert(entryOf(Mangled));
    }
    if (!Entries.empty())
      declareEntries(*Read, Entries, Out);
  }
  return Warnings;
}

} // namespace ksplit::rewrite
