#include "emit/SharedTables.h"
#include "emit/SharedMemory.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace model;
using llvm::formatv;

static std::string tablesIn(const StageSite &Site, const std::string &Holder) {
  return formatv("{0}.tables<{1}>()", Holder, Site.Names.TablesStruct);
}

static std::string tableName(const StageSite &Site, VariableId Id) {
  const Variable &Named = Site.kernel().Variables[Id];
  return Named.IsScoped ? Site.Names.Shared.at(Id) : Named.Symbol;
}

void printTablesStruct(const Kernel &Kernel, const program::Variant &Variant,
                       const VariantNames &Names, Writer &Out) {
  std::vector<std::string> Members;
  Members.reserve(Variant.SharedTables.size());
  for (VariableId Id : Variant.SharedTables)
    Members.push_back(roomFor(Kernel.Variables[Id]) + " " +
                      Names.Shared.at(Id) + ";");
  Out.record("struct " + Names.TablesStruct, Members);
}

void printTableRestores(const StageSite &Site, Writer &Out) {
  for (VariableId Id : Site.Stage.RestoresTables) {
    std::string Saved =
        tablesIn(Site, Site.local(printerOf(Site.Stage.Mapping).batchHolder()));
    const std::string &Member = Site.Names.Shared.at(Id);
    Out.line(
        Site.kernel().Variables[Id].IsScoped
            ? runtimeMacro(formatv("RESTORE_SHARED({0}, {1});", Member, Saved))
            : inRuntime(formatv("Team().copyAndWait({0}, {1}.{2});",
                                tableName(Site, Id), Saved, Member)));
  }
}

bool savesTables(const StageSite &Site) {
  return Site.Stage.Number == 0 && !Site.Variant.SharedTables.empty();
}

void printTableSaves(const StageSite &Site, Writer &Out) {
  if (!savesTables(Site))
    return;
  std::string Batch = Site.local("batch");
  Out.open(formatv("if ({0}.position({1}) == 0) {{", Batch,
                   needsAllBlocks(Site) ? "::blockIdx"
                                        : Batch + ".originalBlock()"));
  Out.line("__syncthreads();");
  for (VariableId Id : Site.Variant.SharedTables)
    Out.line(
        inRuntime(formatv("Team().copy({0}.{1}, {2});", tablesIn(Site, Batch),
                          Site.Names.Shared.at(Id), tableName(Site, Id))));
  Out.close();
}

} // namespace ksplit::emit
