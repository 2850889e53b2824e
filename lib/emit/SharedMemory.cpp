#include "emit/SharedMemory.h"
#include "emit/SharedTables.h"
#include "program/frame/SharedMemory.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;
using llvm::formatv;

/// A type's alignment divides its size.
std::string roomFor(const Variable &Named) {
  constexpr uint64_t Widest = 128;
  return inRuntime(
      formatv("Bytes<{0}, {1}>", Named.Size,
              std::max<uint64_t>(llvm::MinAlign(Named.Size, Widest),
                                 Named.ExtraAlignment)));
}

static bool isDeclaredByStage(const Kernel &Kernel, VariableId Id) {
  return Kernel.Variables[Id].IsScoped && !Kernel.Variables[Id].IsExtern;
}

/// Those of a copy between scratch and shared memory.
static std::string copyOperands(const StageSite &Site, VariableId Id,
                                bool Saves) {
  const Variable &Named = Site.kernel().Variables[Id];
  std::string Shared = Site.local("shared");
  std::string Kept = Named.IsExtern ? "&" + Shared + " + 1"
                                    : Shared + "." + Site.Names.Shared.at(Id);
  std::string Own = Named.IsExtern   ? Site.local("dynamicShared")
                    : Named.IsScoped ? Site.Names.Shared.at(Id)
                                     : Named.Symbol;
  return formatv("{0}, {1}{2}", Saves ? Kept : Own, Saves ? Own : Kept,
                 Named.IsExtern ? ", " + Site.local("batch") + ".dynamicBytes"
                                : "");
}

/// True if threads must really exit, as the stage's own barriers or warp
/// intrinsics would wait for them. Only those that suspend then save.
static bool savesWithSuspended(const program::Stage &Stage) {
  return !Stage.SavesShared.empty() && (Stage.Does.Does & Collective) != 0 &&
         !Stage.AllThreadsMeet;
}

static bool suspendsOnlyAtEnd(const Node &Body) {
  llvm::ArrayRef<Node> Rest = Body.Children;
  if (!Rest.empty() && Rest.back().Kind == Shape::Jump)
    Rest = Rest.drop_back();
  return !Rest.empty() && Rest.back().Part == Role::Cut &&
         llvm::none_of(Rest.drop_back(), holdsCut);
}

void printSharedStruct(const Kernel &Kernel, const program::Variant &Variant,
                       const VariantNames &Names, Writer &Out) {
  std::vector<std::string> Members;
  for (VariableId Id : Variant.KeptShared)
    if (!Kernel.Variables[Id].IsExtern)
      Members.push_back(roomFor(Kernel.Variables[Id]) + " " +
                        Names.Shared.at(Id) + ";");
  Members.push_back("alignas(16) unsigned " + localName(Kernel, "tickets") +
                    ";");
  Out.record("struct " + Names.SharedStruct, Members);
}

void printSharedPrologue(const StageSite &Site, Writer &Out) {
  const Kernel &Kernel = Site.kernel();
  const program::Stage &Stage = Site.Stage;
  std::set<VariableId> Used = Stage.RestoresShared;
  Used.insert(Stage.SavesShared.begin(), Stage.SavesShared.end());
  bool RestoresOne = Stage.RestoresShared.size() == 1 &&
                     isDeclaredByStage(Kernel, *Stage.RestoresShared.begin());
  std::string Kept = formatv("{0}.sharedOf<{1}>(blockIdx)", Site.local("batch"),
                             Site.Names.SharedStruct);
  if (!Used.empty() && (!RestoresOne || !Stage.SavesShared.empty())) {
    Out.line("auto &" + Site.local("shared") + " = " + Kept + ";");
    Kept = Site.local("shared");
  }
  forEachNode(Stage.Body, [&](const Node &Part) {
    for (VariableId Id : Part.Declares)
      if (Site.Variant.Hoisted.contains(objectOf(Kernel, Id)))
        Used.insert(objectOf(Kernel, Id));
  });
  for (VariableId Id : Used)
    if (Kernel.Variables[Id].IsExtern)
      Out.line("extern __shared__ uint4 " + Site.local("dynamicShared") +
               "[];");
    else if (Kernel.Variables[Id].IsScoped &&
             !Stage.RestoresTables.contains(Id) &&
             !(RestoresOne && Stage.RestoresShared.contains(Id)))
      Out.line("__shared__ " + roomFor(Kernel.Variables[Id]) + " " +
               Site.Names.Shared.at(Id) + ";");
  if (RestoresOne)
    return Out.line(runtimeMacro(
        formatv("RESTORE_SHARED({0}, {1});",
                Site.Names.Shared.at(*Stage.RestoresShared.begin()), Kept)));
  for (VariableId Id : Stage.RestoresShared)
    Out.line(inRuntime(
        formatv("Team().{0}({1});",
                Id == *Stage.RestoresShared.rbegin() ? "copyAndWait" : "copy",
                copyOperands(Site, Id, /*Saves=*/false))));
}

void printSharedEpilogue(const StageSite &Site, Writer &Out) {
  const std::set<VariableId> &Saved = Site.Stage.SavesShared;
  std::string Team = inRuntime("Team()");
  if (notesSuspension(Site))
    Out.exitIf("!" + Site.local("suspends"));
  if (savesWithSuspended(Site.Stage)) {
    Team = inRuntime(formatv("Team::gather({0}.{1})", Site.local("shared"),
                             Site.local("tickets")));
    if (Saved.size() > 1)
      Out.line(formatv("const auto {0} = {1};", Site.local("team"),
                       std::exchange(Team, Site.local("team"))));
  } else {
    Out.line("__syncthreads();");
  }
  for (VariableId Id : Saved)
    Out.line(formatv("{0}.copy({1});", Team,
                     copyOperands(Site, Id, /*Saves=*/true)));
}

bool returnsToSave(const StageSite &Site) {
  const program::Stage &Stage = Site.Stage;
  if (savesTables(Site))
    return true;
  // At the end of the statements, one of the user's names could hide another.
  return !Stage.SavesShared.empty() &&
         !(savesWithSuspended(Stage) && suspendsOnlyAtEnd(Stage.Body) &&
           llvm::all_of(Stage.SavesShared, [&](VariableId Id) {
             return isDeclaredByStage(Site.kernel(), Id);
           }));
}

bool notesSuspension(const StageSite &Site) {
  return savesWithSuspended(Site.Stage) && returnsToSave(Site);
}

bool needsDynamicShared(const StageSite &Site) {
  const Kernel &Kernel = Site.kernel();
  // Memory that the kernel never names may be there to limit its occupancy.
  if (llvm::none_of(Kernel.Variables, std::mem_fn(&Variable::IsExtern)) ||
      Site.Variant.IsPlainCopy || (Site.Stage.Does.Does & Transient) != 0)
    return true;
  program::Side Uses;
  Uses.add(Site.Analysis, Site.Stage.Does);
  return llvm::any_of(
      llvm::concat<const VariableId>(Uses.SharedRead, Uses.SharedWritten),
      [&](VariableId Id) { return Kernel.Variables[Id].IsExtern; });
}

} // namespace ksplit::emit
