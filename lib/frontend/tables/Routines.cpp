#include "frontend/tables/Routines.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/FunctionChecks.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/state/VariableTable.h"
#include "frontend/tables/TableText.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// One text of the user's, with its instances if it is a template.
struct Definition {
  std::vector<const FunctionDecl *> Instances;
  llvm::SetVector<const FunctionDecl *> Callees;
  /// By the index in Kernel::Tables.
  std::map<unsigned, Edits> Tables;
  /// The tables in it and in its callees.
  std::set<unsigned> Reaches;
  /// The names of its callees in other files, and whether it leads to any.
  std::set<std::string> Imports;
  bool LeavesFile = false;
};

const FunctionDecl *patternOf(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  const FunctionDecl *Written = Pattern ? Pattern : Function;
  return Written->getDefinition() ? Written->getDefinition() : Written;
}

bool declaresLastingVariable(const Stmt *Source) {
  const auto *List = dyn_cast<DeclStmt>(Source);
  return List && llvm::any_of(List->decls(), [](const Decl *Item) {
           const auto *Variable = dyn_cast<VarDecl>(Item);
           return Variable && !Variable->hasLocalStorage() &&
                  !isConstant(Variable);
         });
}

/// Null if nothing in its kind stands against a copy.
const char *whyNotCopied(const FunctionDecl *Function, bool HasTables) {
  if (isa<CXXMethodDecl>(Function) || !Function->getIdentifier() ||
      Function->getFriendObjectKind())
    return "it is a member, a friend, an operator or a lambda";
  if (Function->isFunctionTemplateSpecialization())
    return "it is an explicit specialization";
  if (Function->getStorageClass() == SC_Extern)
    return "its definition says 'extern'";
  if (Function->isConstexpr() && HasTables)
    return "it is constexpr, and so may have no static variable";
  if (anyBelow(Function->getBody(), declaresLastingVariable))
    return "the copy would have a static or shared variable of its own";
  if (!Function->getLocation().isFileID() ||
      !Function->getBody()->getEndLoc().isFileID())
    return "a macro writes it";
  return nullptr;
}

class RoutineFinder {
public:
  explicit RoutineFinder(Activation &Root)
      : Root(Root), Text(Root.Text), Model(Root.Model) {}

  void run() {
    for (const FunctionDecl *Function : reachableFrom(Root.Function))
      if (Function->hasBody() &&
          !Text.sources().isInSystemHeader(Function->getLocation()))
        Definitions[patternOf(Function)].Instances.push_back(Function);
    for (auto &[Pattern, Defined] : Definitions)
      addTables(Pattern, Defined);
    if (Model.Tables.empty() && Model.Imports.empty())
      return;
    const FunctionDecl *Kernel = patternOf(Root.Function);
    for (const FunctionDecl *Pattern : llvm::make_first_range(Definitions))
      addCallees(Pattern);
    copyCalleesOf(Kernel);
    // A table that is also reached in another way is static only in the copy.
    for (auto [Index, Local] : llvm::enumerate(Model.Tables))
      if (!Local.Obstacle && !Editable.contains(Index))
        Local.Obstacle =
            Obstacles
                .try_emplace(Index,
                             Diagnostic{Local.Where, Problem::Callee,
                                        "only a library calls its function",
                                        "declare it 'static const'"})
                .first->second;
  }

private:
  void addTables(const FunctionDecl *Pattern, Definition &Defined) {
    std::vector<TableText> Common;
    for (const FunctionDecl *Instance : Defined.Instances) {
      std::vector<TableText> Own;
      for (const LocalTable &Local : findTables(Instance))
        Own.push_back(textOf(Local, Text));
      if (Instance != Defined.Instances.front())
        llvm::erase_if(Own, [&](const TableText &Mine) {
          return llvm::none_of(Common, [&](const TableText &Other) {
            return Other.Changes == Mine.Changes;
          });
        });
      Common = std::move(Own);
    }
    for (auto &[Table, Changes] : Common) {
      Table.Name = Pattern->getNameAsString() + "/" + Table.Name;
      if (unsigned Count = ++Namesakes[Table.Name]; Count > 1)
        Table.Name += "#" + std::to_string(Count);
      Defined.Tables[Model.Tables.size()] = std::move(Changes);
      Model.Tables.push_back(std::move(Table));
    }
  }

  bool isImported(const FunctionDecl *Callee) const {
    return !Callee->hasBody() &&
           llvm::any_of(Model.Imports, [&](const model::Import &Request) {
             return Model.Calls[Request.Call].Callee ==
                    Callee->getNameAsString();
           });
  }

  void addCallees(const FunctionDecl *Pattern) {
    if (!Searched.insert(Pattern).second)
      return;
    Definition &Defined = Definitions[Pattern];
    for (unsigned Index : llvm::make_first_range(Defined.Tables))
      Defined.Reaches.insert(Index);
    for (const FunctionDecl *Instance : Defined.Instances)
      anyBelow(Instance->getBody(), [&](const Stmt *Part) {
        const FunctionDecl *Callee = calledBy(Part, Root.Context);
        if (Callee && Definitions.contains(patternOf(Callee)))
          Defined.Callees.insert(patternOf(Callee));
        else if (Callee && isImported(Callee))
          Defined.Imports.insert(Callee->getNameAsString());
        return false;
      });
    Defined.LeavesFile = !Defined.Imports.empty();
    for (const FunctionDecl *Callee : Defined.Callees) {
      addCallees(Callee);
      Defined.LeavesFile |= Definitions[Callee].LeavesFile;
      if (Callee != Pattern)
        Defined.Reaches.insert(Definitions[Callee].Reaches.begin(),
                               Definitions[Callee].Reaches.end());
    }
  }

  /// \p Caller has a text that can be changed.
  void copyCalleesOf(const FunctionDecl *Caller) {
    for (unsigned Index : llvm::make_first_range(Definitions[Caller].Tables))
      Editable.insert(Index);
    for (const FunctionDecl *Callee : Definitions[Caller].Callees)
      if ((!Definitions[Callee].Reaches.empty() ||
           Definitions[Callee].LeavesFile) &&
          !Tried.contains(Callee))
        copyOverloads(Callee);
  }

  /// Calls are renamed by their name, so all that have one are copied, or none.
  void copyOverloads(const FunctionDecl *Callee) {
    std::vector<std::pair<const FunctionDecl *, model::Routine>> Copies;
    for (const FunctionDecl *Other : llvm::make_first_range(Definitions))
      if (Other == Callee ||
          (Other->getDeclName() == Callee->getDeclName() &&
           !isa<CXXMethodDecl>(Other) && !isa<CXXMethodDecl>(Callee) &&
           !Other->hasAttr<CUDAGlobalAttr>())) {
        Tried.insert(Other);
        Copies.emplace_back(Other, model::Routine());
      }
    for (auto &[Pattern, Copy] : Copies)
      if (std::optional<Diagnostic> Why = describe(Pattern, Copy)) {
        for (const FunctionDecl *Other : llvm::make_first_range(Copies))
          for (unsigned Index : Definitions[Other].Reaches)
            Obstacles.try_emplace(Index, *Why);
        return;
      }
    for (auto &[Pattern, Copy] : Copies) {
      copyCalleesOf(Pattern);
      Model.Routines.push_back(std::move(Copy));
    }
  }

  /// Returns why it cannot be copied.
  std::optional<Diagnostic> describe(const FunctionDecl *Pattern,
                                     model::Routine &Copy) {
    const Definition &Defined = Definitions[Pattern];
    const FunctionDecl *Instance = Defined.Instances.front();
    Copy.Name = Pattern->getNameAsString();
    auto Refuse = [&](const char *Why) {
      return problemAt(Text, Pattern->getLocation(), Problem::Callee,
                       "'" + Copy.Name + "' cannot be copied: " + Why,
                       "declare the table 'static const'");
    };
    if (const char *Why = whyNotCopied(Pattern, !Defined.Tables.empty()))
      return Refuse(Why);
    std::optional<unsigned> Anchor = Root.Shared.Anchors.addFor(Instance);
    if (!Anchor)
      return Refuse("it is defined after the kernel, in another file or scope");
    Copy.EarliestAnchor = *Anchor;
    if (std::optional<Diagnostic> Why = examine(Instance, Copy))
      return Why;
    Copy.Callees = Defined.Imports;
    for (const FunctionDecl *Callee : Defined.Callees)
      Copy.Callees.insert(Callee->getNameAsString());
    for (const DeclContext *Scope = Pattern->getDeclContext();
         !Scope->getRedeclContext()->Encloses(Root.Shared.Home);
         Scope = Scope->getParent())
      if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
          Space && !Space->isAnonymousNamespace())
        Copy.Namespaces.push_back(Root.Names.qualifiedName(Space));
    addText(Pattern, Copy);
    return std::nullopt;
  }

  /// What stands against a copy does not stand against the kernel.
  std::optional<Diagnostic> examine(const FunctionDecl *Instance,
                                    model::Routine &Copy) {
    llvm::SaveAndRestore KeepFingerprint(Model.Fingerprint);
    llvm::SaveAndRestore KeepCopies(Model.CopyObstacle);
    Activation Entered(Root, Instance, Instance->getLocation(),
                       Root.Shared.Anchors.pointOf(Copy.EarliestAnchor));
    Entered.HasText = true;
    examineFunction(Entered, Copy.Macros, /*MayEdit=*/false);
    return Model.Obstacle ? std::exchange(Model.Obstacle, {})
                          : Entered.Obstacle;
  }

  void addText(const FunctionDecl *Pattern, model::Routine &Copy) {
    Span Whole = Text.withAttributes(
        Text.outerSpan({Pattern->getInnerLocStart(), Pattern->getEndLoc()}),
        Pattern);
    std::string Prefix =
        Pattern->getStorageClass() == SC_Static ? "" : "static ";
    // The host's compiler would warn, as only stages call the copy.
    if (Pattern->hasAttr<CUDAHostAttr>() && !Pattern->isInlined())
      Prefix += "__attribute__((unused)) ";
    Edits Linkage = {{Whole.Begin, {0, Prefix}}};
    if (const FunctionTemplateDecl *Template =
            Pattern->getDescribedFunctionTemplate())
      Whole.Begin =
          std::min(Whole.Begin, Text.outerSpan(Template->getBeginLoc()).Begin);
    Copy.Where =
        locate(Text.sources(), Text.locationOf(Whole.File, Whole.Begin));

    std::map<unsigned, std::pair<unsigned, model::Passage>> Changed;
    for (const auto &[Index, Changes] : Definitions[Pattern].Tables)
      for (const auto &[Begin, Change] : Changes)
        Changed[Begin] = {Begin + Change.first,
                          {Text.text({Whole.File, Begin, Begin + Change.first}),
                           Index, Change.second}};
    for (auto &[Begin, Change] : Changed) {
      Copy.Text.push_back(
          {Text.text({Whole.File, Whole.Begin, Begin}, Linkage)});
      Copy.Text.push_back(std::move(Change.second));
      Whole.Begin = Change.first;
    }
    Copy.Text.push_back({Text.text(Whole, Linkage)});
  }

  Activation &Root;
  SourceText &Text;
  model::Kernel &Model;
  /// By their patterns.
  llvm::MapVector<const FunctionDecl *, Definition> Definitions;
  std::map<std::string, unsigned> Namesakes;
  llvm::DenseSet<const FunctionDecl *> Searched;
  llvm::DenseSet<const FunctionDecl *> Tried;
  /// The tables in the kernel and in the copies, and what bars a way to others.
  std::set<unsigned> Editable;
  std::map<unsigned, Diagnostic> Obstacles;
};

} // namespace

void describeTables(Activation &Root) { RoutineFinder(Root).run(); }

} // namespace ksplit::frontend
