#include "emit/Names.h"
#include "emit/Copies.h"
#include "emit/Excerpts.h"
#include "emit/StageNames.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {

static VariantNames namesOf(const model::Kernel &Kernel,
                            const program::Variant &Variant,
                            std::set<std::string> &Taken) {
  auto Fresh = [&](llvm::StringRef Suffix) {
    return model::freshName(Kernel, Kernel.Name + "_" + Suffix.str(), Taken);
  };
  VariantNames Names;
  if (Variant.FrameBytes != 0)
    Names.Frame = Fresh("Frame");
  if (const MappingPrinter *Declarer = declarerOf(Variant))
    Names.MappingType = Declarer->needsTypeName(Variant)
                            ? Fresh(Declarer->typeName())
                            : Declarer->type(Variant, Names);
  if (!Variant.KeptShared.empty())
    Names.SharedStruct = Fresh("Shared");
  if (!Variant.SharedTables.empty())
    Names.TablesStruct = Fresh("Tables");
  std::set<std::string> Locals;
  for (model::VariableId Id : llvm::concat<const model::VariableId>(
           Variant.Hoisted, Variant.KeptShared, Variant.SharedTables))
    if (!Names.Shared.contains(Id))
      Names.Shared[Id] = model::freshName(
          Kernel, Kernel.Variables[Id].Name + "_shared", Locals);
  Names.Record = localName(Kernel, "resumeAt");
  std::set<std::string> Members = {Names.Record, "kWarpBytes"};
  for (const FrameMember &Own : frameMembersOf(Variant))
    Members.insert(Own.Name);
  Names.Fields.resize(Variant.Fields.size());
  // The fields were found from the last cut to the first.
  for (size_t Index = Names.Fields.size(); Index-- > 0;) {
    std::string Wish = asIdentifier(Variant.Fields[Index].Name);
    std::string &Field = Names.Fields[Index] = Wish;
    for (unsigned Number = 2; !Members.insert(Field).second; ++Number)
      Field = Wish + "_" + std::to_string(Number);
  }
  return Names;
}

Names::Names(analysis::Facts &Analysis, const program::Program &Program,
             std::set<std::string> &Taken) {
  const model::Kernel &Kernel = Analysis.kernel();
  std::vector<std::string> Suffixes = stageSuffixes(Analysis, Program);
  auto Suffix = Suffixes.begin();
  for (const program::Variant &Variant : Program.Variants) {
    VariantNames &Own = Variants.emplace_back(namesOf(Kernel, Variant, Taken));
    while (Own.Stages.size() < Variant.Stages.size())
      Own.Stages.push_back(
          model::freshName(Kernel, Kernel.Name + "_" + *Suffix++, Taken));
  }
  nameCopies(Kernel, Program, Variants, Taken);
  nameExcerpts(Kernel, Program, *this, Taken);
  if (Program.Limits.needsCopy())
    Fallback = model::freshName(Kernel, Kernel.Name + "_capped", Taken);
}

std::vector<std::string> Names::stages() const {
  std::vector<std::string> All;
  for (const VariantNames &Variant : Variants)
    llvm::append_range(All, Variant.Stages);
  return All;
}

std::string asIdentifier(llvm::StringRef Path) {
  std::string Name;
  for (char Character : Path)
    if (llvm::isAlnum(Character) || Character == '_' ||
        !llvm::isASCII(Character))
      Name += Character;
    else if (Character != ']')
      Name += '_';
  return Name;
}

std::string localName(const model::Kernel &Kernel, std::string Wish) {
  while (Kernel.LocalIdentifiers.contains(Wish) || Wish == Kernel.Name)
    Wish += '_';
  return Wish;
}

} // namespace ksplit::emit
