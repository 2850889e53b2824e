#include "emit/Copies.h"

namespace ksplit::emit {
using namespace model;

void nameCopies(const Kernel &Kernel, const program::Program &Program,
                llvm::MutableArrayRef<VariantNames> Variants,
                std::set<std::string> &Taken) {
  std::map<std::array<std::set<unsigned>, 2>, CopyNames> ByEdits;
  for (auto [Variant, Own] : llvm::zip(Program.Variants, Variants))
    for (unsigned Index : Variant.Edited.Copies) {
      const std::string &Name = Kernel.Routines[Index].Name;
      std::string &Copy =
          ByEdits[{Variant.Edited.Tables, Variant.Edited.Excerpts}][Name];
      if (Copy.empty())
        Copy = freshName(Kernel, Kernel.Name + "_" + Name, Taken);
      Own.Copies[Name] = Copy;
    }
}

static void printCopy(const Routine &Function, const std::set<unsigned> &Tables,
                      const CopyNames &Copies, Writer &Out) {
  std::string Text;
  bool HasTable = false;
  for (const Passage &Part : Function.Text) {
    bool IsEdited = Tables.contains(Part.TableIndex);
    Text += IsEdited ? Part.Edited : Part.Text;
    HasTable |= IsEdited;
  }
  Out.line(
      "// " + Function.Name +
      (HasTable ? ", with static tables." : ", calling the copies above."));
  const std::string &Name = Copies.at(Function.Name);
  if (!Function.Namespaces.empty())
    Out.line("namespace " + Name + "_scope {");
  for (const std::string &Space : Function.Namespaces)
    Out.line("using namespace " + Space + ";");
  Out.locate(Function.Where);
  Out.userText(renamed(Text, Copies), Function.Where.Column);
  if (!Function.Namespaces.empty()) {
    Out.line("}");
    Out.line("using " + Name + "_scope::" + Name + ";");
  }
  Out.blankLine();
}

void printCopies(const SplitKernel &Split, const Names &Names, Writer &Out) {
  std::set<std::pair<unsigned, std::string>> Printed;
  for (auto [Variant, Own] : llvm::zip(Split.Program->Variants, Names.Variants))
    for (unsigned Index : Variant.Edited.Copies)
      if (const Routine &Function = Split.kernel().Routines[Index];
          Printed.emplace(Index, Own.Copies.at(Function.Name)).second)
        printCopy(Function, Variant.Edited.Tables, Own.Copies, Out);
}

void printTable(const Kernel &Kernel, const program::SmallEdits &Edited,
                VariableId Id, Writer &Out) {
  const Variable &Array = Kernel.Variables[Id];
  const auto &[Index, Source] = Edited.Declarations.at(Id);
  Out.userText((Array.IsConst ? "static " : "static const ") +
                   Out.userPiece(Array.Declarator, Piece::Whole, Source->From) +
                   " = " + Kernel.Tables[Index].Values + ";",
               Source->Where.Column);
}

} // namespace ksplit::emit
