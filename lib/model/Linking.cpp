#include "model/Linking.h"
#include "model/Copying.h"
#include "model/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StableHashing.h"
#include <numeric>

namespace ksplit::model {
namespace {

/// Null for a name that stands for several functions.
using Exports = std::map<std::string, const Export *>;

/// From the numbers in a function's own model to those in the kernel's.
struct Renumbering {
  std::vector<VariableId> Variables;
  VariableId FirstVariable = 0;
  StatementId FirstStatement = 0;
  CallId FirstCall = 0;

  void apply(std::vector<VariableId> &Ids) const {
    for (VariableId &Id : Ids)
      Id = Variables[Id];
  }

  void apply(Expression &Code) const {
    if (Code.Op == Operation::Address || Code.Op == Operation::Declare)
      Code.Id = Variables[Code.Id];
    if (Code.Op == Operation::Call)
      Code.Id += FirstCall;
    for (Expression &Operand : Code.Operands)
      apply(Operand);
  }

  void apply(Statement &Part) const {
    Part.Id += FirstStatement;
    if (Part.Target != None)
      Part.Target += FirstStatement;
    apply(Part.Code);
    if (Part.Span)
      apply(*Part.Span);
    apply(Part.Declares);
    apply(Part.Mentions);
    for (Statement &Child : Part.Children)
      apply(Child);
  }

  void apply(Call &Site) const {
    apply(Site.Body);
    if (Site.Result != None)
      Site.Result = Variables[Site.Result];
    if (Site.SummaryOf != None)
      Site.SummaryOf += FirstCall;
    Site.FirstLocal += FirstVariable;
    Site.EndLocal += FirstVariable;
  }
};

class Linker {
public:
  /// Each after those that it calls.
  std::vector<Linked> Callees;

  Linker(const Exports &Library, Kernel &Into) : Library(Library), Into(Into) {
    for (auto [Id, Declared] : llvm::enumerate(Into.Variables))
      if (!Declared.LinkName.empty())
        Objects.try_emplace(Declared.LinkName, Id);
  }

  std::optional<Diagnostic> resolve(const Import &Request) {
    auto Entry = Library.find(Request.LinkName);
    const Export *Callee = Entry == Library.end() ? nullptr : Entry->second;
    if (!Callee || !fits(Request, *Callee))
      return Request.Missing;
    if (std::optional<Diagnostic> Obstacle = findObstacle(Request, *Callee))
      return Obstacle;

    Renumbering New = append(Request, *Callee);
    Open.push_back(Callee);
    for (Import Inner : Callee->Function->Imports) {
      Inner.Call += New.FirstCall;
      New.apply(Inner.Arguments);
      if (std::optional<Diagnostic> Obstacle = resolve(Inner))
        return Obstacle;
    }
    Open.pop_back();
    auto Known = std::ranges::find(Callees, Callee->Text.get(), &Linked::Text);
    Linked &Noted = Known == Callees.end()
                        ? Callees.emplace_back(Callee->Text.get())
                        : *Known;
    Noted.Calls.push_back(Request.Call);
    Noted.IsCalledFromKernelsFile |= Open.empty();
    return std::nullopt;
  }

private:
  /// A linker's name says nothing of the result, nor of a C function's types.
  bool fits(const Import &Request, const Export &Callee) const {
    auto IsAlike = [&](VariableId Passed, VariableId Taken) {
      if (Passed == None || Taken == None)
        return Passed == Taken;
      return Into.Variables[Passed].Size ==
                 Callee.Function->Variables[Taken].Size &&
             Into.Variables[Passed].IsReference ==
                 Callee.Function->Variables[Taken].IsReference;
    };
    return llvm::equal(Request.Arguments, Callee.Arguments, IsAlike) &&
           IsAlike(Into.Calls[Request.Call].Result, Callee.Result);
  }

  std::optional<Diagnostic> findObstacle(const Import &Request,
                                         const Export &Callee) const {
    const Kernel &Function = *Callee.Function;
    const Location &Where = Request.Missing.Where;
    if (Function.Obstacle && Function.Imports.empty())
      return Function.Obstacle;
    if (llvm::is_contained(Open, &Callee))
      return recursionOf(Function.Name, Where);
    // Generated code can only test the macros of its own file.
    if (!Function.Conditions.empty())
      return Diagnostic{Where, Problem::Preprocessor,
                        "'" + Function.Name + "', in another file, has code " +
                            "that depends on " + *Function.Conditions.begin(),
                        "define it in a header"};
    return findExceededLimit(
        {Into.StatementCount + Function.StatementCount, 0, 0, Open.size()},
        Where);
  }

  void appendVariables(const Kernel &Function) {
    VariableId FirstVariable = Into.Variables.size();
    PlaceId FirstPlace = Into.Places.size();
    Into.Enumerators.insert(Function.Enumerators.begin(),
                            Function.Enumerators.end());
    for (Place Slot : Function.Places) {
      Slot.Owner += FirstVariable;
      Into.Places.push_back(std::move(Slot));
    }
    for (Variable Declared : Function.Variables) {
      Declared.FirstPlace += FirstPlace;
      Declared.EndPlace += FirstPlace;
      Declared.Symbol.clear();
      Declared.SameAs = None;
      if (!Declared.LinkName.empty())
        if (auto [First, IsNew] =
                Objects.try_emplace(Declared.LinkName, Into.Variables.size());
            !IsNew)
          Declared.SameAs = First->second;
      // A header's static variable is the callee's in only one source file.
      Into.Fingerprint =
          llvm::stable_hash_combine(Into.Fingerprint, Declared.SameAs);
      Into.Variables.push_back(std::move(Declared));
    }
  }

  Renumbering append(const Import &Request, const Export &Callee) {
    const Kernel &Function = *Callee.Function;
    Call &Entry = Into.Calls[Request.Call];
    Renumbering New{std::vector<VariableId>(Function.Variables.size()),
                    static_cast<VariableId>(Into.Variables.size()),
                    Into.StatementCount,
                    static_cast<CallId>(Into.Calls.size())};
    std::iota(New.Variables.begin(), New.Variables.end(), New.FirstVariable);
    for (auto [Taken, Passed] : llvm::zip(Callee.Arguments, Request.Arguments))
      New.Variables[Taken] = Passed;
    if (Callee.Result != None)
      New.Variables[Callee.Result] = Entry.Result;

    appendVariables(Function);
    Into.StatementCount += Function.StatementCount;
    for (const Call &Site : Function.Calls)
      New.apply(Into.Calls.emplace_back(Site));
    Entry.Body = Function.Body;
    New.apply(Entry.Body);
    Entry.FirstLocal = New.FirstVariable;
    Entry.EndLocal = Into.Variables.size();
    Into.Fingerprint =
        llvm::stable_hash_combine(Into.Fingerprint, Function.Fingerprint);
    Into.HadOtherFingerprint |= Function.HadOtherFingerprint;
    Into.DependsOnArchitecture |= Function.DependsOnArchitecture;
    return New;
  }

  const Exports &Library;
  Kernel &Into;
  std::map<std::string, VariableId> Objects;
  std::vector<const Export *> Open;
};

std::shared_ptr<const Kernel> linked(const Kernel &Alone,
                                     const Exports &Library, const Unit &Home,
                                     llvm::ArrayRef<Unit *> Units) {
  auto Whole = std::make_shared<Kernel>(Alone);
  Linker Resolver(Library, *Whole);
  Whole->Obstacle.reset();
  for (const Import &Request : std::exchange(Whole->Imports, {}))
    if (!Whole->Obstacle)
      Whole->Obstacle = Resolver.resolve(Request);
  if (!Whole->Obstacle)
    addExcerpts(*Whole, Resolver.Callees, Home, Units);
  return Whole;
}

} // namespace

void link(llvm::ArrayRef<Unit *> Units) {
  Exports Library;
  for (const Unit *Read : Units)
    for (const Export &Exported : Read->Exports) {
      const Export *&First =
          Library.try_emplace(Exported.Function->MangledName, &Exported)
              .first->second;
      if (First &&
          First->Function->Fingerprint != Exported.Function->Fingerprint)
        First = nullptr;
    }
  for (Unit *Read : Units)
    for (std::shared_ptr<const Kernel> &Model : Read->Kernels)
      if (!Model->Imports.empty())
        Model = linked(*Model, Library, *Read, Units);
}

} // namespace ksplit::model
