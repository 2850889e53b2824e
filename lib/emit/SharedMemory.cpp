#include "emit/SharedMemory.h"
#include "program/frame/SharedMemory.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;
using llvm::formatv;

/// A type's alignment divides its size.
static std::string roomFor(const Variable &Named) {
  constexpr uint64_t Widest = 128;
  return formatv("ksplit::Bytes<{0}, {1}>", Named.Size,
                 std::max<uint64_t>(llvm::MinAlign(Named.Size, Widest),
                                    Named.ExtraAlignment));
}

static void printCopies(const SplitKernel &Source,
                        const std::set<VariableId> &Objects, bool Saves,
                        const std::string &Team, const Names &Chosen,
                        Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  std::string Shared = localName(Kernel, "shared");
  for (VariableId Id : Objects) {
    const Variable &Named = Kernel.Variables[Id];
    std::string Kept = Named.IsExtern ? "&" + Shared + " + 1"
                                      : Shared + "." + Chosen.Shared.at(Id);
    std::string Own = Named.IsExtern   ? localName(Kernel, "dynamicShared")
                      : Named.IsScoped ? Chosen.Shared.at(Id)
                                       : Named.Symbol;
    Out.line(formatv(
        "{0}.copy({1}, {2}{3});", Team, Saves ? Kept : Own, Saves ? Own : Kept,
        Named.IsExtern ? ", " + localName(Kernel, "batch") + ".dynamicBytes"
                       : ""));
  }
}

void printSharedStruct(const SplitKernel &Source, const Names &Chosen,
                       Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  Out.line("// The shared memory that a block keeps between stages. The "
           "dynamic part follows it.");
  Out.open("struct " + Chosen.SharedStruct + " {");
  for (VariableId Id : Source.Parts->KeptShared)
    if (!Kernel.Variables[Id].IsExtern)
      Out.line(roomFor(Kernel.Variables[Id]) + " " + Chosen.Shared.at(Id) +
               ";");
  Out.line("alignas(16) unsigned " + localName(Kernel, "tickets") + ";");
  Out.close("};");
  Out.blankLine();
}

void printSharedPrologue(const SplitKernel &Source,
                         const program::Stage &Printed, const Names &Chosen,
                         Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  std::set<VariableId> Used = Printed.RestoresShared;
  Used.insert(Printed.SavesShared.begin(), Printed.SavesShared.end());
  if (!Used.empty())
    Out.line(formatv("{0} &{1} = {2}.sharedOf<{0}>(blockIdx);",
                     Chosen.SharedStruct, localName(Kernel, "shared"),
                     localName(Kernel, "batch")));
  forEachNode(Printed.Body, [&](const Node &Each) {
    for (VariableId Id : Each.Declares)
      if (Source.Parts->Hoisted.contains(objectOf(Kernel, Id)))
        Used.insert(objectOf(Kernel, Id));
  });
  for (VariableId Id : Used)
    if (Kernel.Variables[Id].IsExtern)
      Out.line("extern __shared__ uint4 " + localName(Kernel, "dynamicShared") +
               "[];");
    else if (Kernel.Variables[Id].IsScoped)
      Out.line("__shared__ " + roomFor(Kernel.Variables[Id]) + " " +
               Chosen.Shared.at(Id) + ";");
  printCopies(Source, Printed.RestoresShared, false, "ksplit::Team()", Chosen,
              Out);
  if (!Printed.RestoresShared.empty())
    Out.line("__syncthreads();");
}

void printSharedEpilogue(const SplitKernel &Source,
                         const program::Stage &Printed, const Names &Chosen,
                         Writer &Out) {
  const Kernel &Kernel = Source.kernel();
  std::string Team = "ksplit::Team()";
  if (savesWithSuspended(Printed)) {
    Team = localName(Kernel, "team");
    Out.exitIf("!" + localName(Kernel, "suspends"));
    Out.line(formatv("const auto {0} = ksplit::Team::gather({1}.{2});", Team,
                     localName(Kernel, "shared"),
                     localName(Kernel, "tickets")));
  } else {
    Out.line("__syncthreads();");
  }
  printCopies(Source, Printed.SavesShared, true, Team, Chosen, Out);
}

bool savesWithSuspended(const program::Stage &Asked) {
  return !Asked.SavesShared.empty() && (Asked.Does.Does & Collective) != 0;
}

bool needsDynamicShared(const SplitKernel &Source,
                        const program::Stage &Asked) {
  const Kernel &Kernel = Source.kernel();
  // Memory that the kernel never names may be there to limit its occupancy.
  if (llvm::none_of(Kernel.Variables, std::mem_fn(&Variable::IsExtern)) ||
      (Asked.Does.Does & Transient) != 0)
    return true;
  program::Side Uses;
  Uses.add(*Source.Known, Asked.Does);
  return llvm::any_of(
      llvm::concat<const VariableId>(Uses.SharedRead, Uses.SharedWritten),
      [&](VariableId Id) { return Kernel.Variables[Id].IsExtern; });
}

} // namespace ksplit::emit
