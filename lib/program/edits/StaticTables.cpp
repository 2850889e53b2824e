#include "program/edits/StaticTables.h"
#include "analysis/flow/ElementFolding.h"
#include "program/edits/Routines.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// One for each copy of a table's function, with the index of its table.
using TableVariables = std::map<VariableId, unsigned>;

TableVariables variablesOf(const Kernel &Owner,
                           const std::set<unsigned> &Tables) {
  std::map<Location, unsigned> ByPlace;
  for (unsigned Index : Tables)
    ByPlace[Owner.Tables[Index].Where] = Index;
  TableVariables All;
  for (auto [Id, Named] : llvm::enumerate(Owner.Variables))
    if (auto Entry = ByPlace.find(Named.Where);
        Entry != ByPlace.end() && !Named.Name.empty())
      All[Id] = Entry->second;
  return All;
}

Diagnostic staysLocal(const Table &Local, Diagnostic Cause) {
  Cause.Message =
      "the table '" + Local.Name + "' cannot be static: " + Cause.Message;
  return Cause;
}

bool mayChangeFolding(Facts &Analysis, const std::set<unsigned> &Tables) {
  std::set<VariableId> Arrays;
  for (const auto &[Id, Index] : variablesOf(Analysis.kernel(), Tables))
    Arrays.insert(Id);
  return mayFoldElements(Analysis, Arrays) ||
         exposesArguments(Analysis, {.Tables = Tables});
}

class TableEditor {
public:
  std::optional<Diagnostic> Refusal;

  TableEditor(const Kernel &Owner, SmallEdits &Edited)
      : Owner(Owner), Edited(Edited),
        Variables(variablesOf(Owner, Edited.Tables)) {}

  /// Returns whether its text changes.
  bool visit(Node &Outer, std::optional<Bond> Holding) {
    if (Outer.isIndivisible())
      Holding = Outer.Source->Indivisible;
    bool Changes = false;
    for (size_t Index = 0; Index < Outer.Children.size(); ++Index) {
      Node &Child = Outer.Children[Index];
      if (Child.Declares.size() == 1 &&
          Variables.contains(Child.Declares.front()) && Child.Source) {
        declareStatic(Outer, Child, Holding);
        Changes = true;
      } else {
        Changes |= visit(Child, Holding);
      }
    }
    Outer.IsRearranged |= Changes;
    return Changes;
  }

private:
  void declareStatic(Node &Block, Node &Declaration,
                     std::optional<Bond> Holding) {
    VariableId Id = Declaration.Declares.front();
    const Variable &Array = Owner.Variables[Id];
    const Table &Local = Owner.Tables[Variables[Id]];
    const Statement *Source = Declaration.Source;
    Edited.Declarations[Id] = {Variables[Id], Source};
    Declaration = declarationOf(Owner, Id);
    Declaration.Id = Source->Id;
    Declaration.Commented = Source;
    size_t Fills = std::erase_if(Block.Children, [&](const Node &Child) {
      return Child.Part == Role::Original && Child.Own &&
             Child.Own->Writes.test(Array.FirstPlace);
    });
    if (Holding || Fills != Local.Fills || Array.Declarator.empty())
      Refusal = staysLocal(
          Local,
          {Local.Where, Problem::Unsupported,
           Holding ? std::string("it is within ") + describe(*Holding)
                   : "its declaration or its assignments cannot be rewritten",
           "declare it 'static const'"});
  }

  const Kernel &Owner;
  SmallEdits &Edited;
  TableVariables Variables;
};

} // namespace

std::optional<Diagnostic> whyNotStatic(Facts &Analysis, unsigned TableIndex) {
  const Table &Local = Analysis.kernel().Tables[TableIndex];
  if (Local.Obstacle)
    return staysLocal(Local, *Local.Obstacle);
  if (mayChangeFolding(Analysis, {TableIndex}))
    return staysLocal(Local, {Local.Where, Problem::Approximate,
                              "a math function may then get a constant "
                              "argument, which could change a result",
                              ""});
  return std::nullopt;
}

llvm::Error makeStatic(Facts &Analysis, llvm::ArrayRef<std::string> Names,
                       Node &Root, SmallEdits &Edited) {
  if (Names.empty())
    return llvm::Error::success();
  const Kernel &Owner = Analysis.kernel();
  for (const std::string &Name : Names) {
    auto Local = std::ranges::find(Owner.Tables, Name, &Table::Name);
    if (Local == Owner.Tables.end())
      return fail(
          Problem::Plan,
          "'static' takes local arrays that are filled with constants and then "
          "only read, and '" +
              Name + "' is none");
    if (Local->Obstacle)
      return fail(staysLocal(*Local, *Local->Obstacle));
    Edited.Tables.insert(Local - Owner.Tables.begin());
  }
  if (mayChangeFolding(Analysis, Edited.Tables))
    for (unsigned Index : Edited.Tables)
      if (std::optional<Diagnostic> Why = whyNotStatic(Analysis, Index))
        return fail(*Why);
  TableEditor Editor(Owner, Edited);
  Editor.visit(Root, std::nullopt);
  return Editor.Refusal ? fail(*Editor.Refusal) : llvm::Error::success();
}

} // namespace ksplit::program
