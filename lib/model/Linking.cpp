#include "model/Linking.h"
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
    for (Expression &Each : Code.Operands)
      apply(Each);
  }

  void apply(Statement &Next) const {
    Next.Id += FirstStatement;
    if (Next.Target != None)
      Next.Target += FirstStatement;
    apply(Next.Code);
    if (Next.Span)
      apply(*Next.Span);
    apply(Next.Declares);
    apply(Next.Mentions);
    for (Statement &Child : Next.Children)
      apply(Child);
  }

  void apply(Call &Made) const {
    apply(Made.Body);
    if (Made.Result != None)
      Made.Result = Variables[Made.Result];
    if (Made.SummaryOf != None)
      Made.SummaryOf += FirstCall;
    Made.FirstLocal += FirstVariable;
    Made.EndLocal += FirstVariable;
  }
};

class Linker {
public:
  Linker(const Exports &Known, Kernel &Into) : Known(Known), Into(Into) {
    for (auto [Id, Each] : llvm::enumerate(Into.Variables))
      if (!Each.LinkName.empty())
        Objects.try_emplace(Each.LinkName, Id);
  }

  std::optional<Diagnostic> resolve(const Import &Wanted) {
    auto Found = Known.find(Wanted.LinkName);
    const Export *Callee = Found == Known.end() ? nullptr : Found->second;
    if (!Callee || !fits(Wanted, *Callee))
      return Wanted.Missing;
    if (std::optional<Diagnostic> Obstacle = findObstacle(Wanted, *Callee))
      return Obstacle;

    Renumbering New = append(Wanted, *Callee);
    Open.push_back(Callee);
    for (Import Inner : Callee->Function->Imports) {
      Inner.Call += New.FirstCall;
      New.apply(Inner.Arguments);
      if (std::optional<Diagnostic> Obstacle = resolve(Inner))
        return Obstacle;
    }
    Open.pop_back();
    return std::nullopt;
  }

private:
  /// A linker's name says nothing of the result, nor of a C function's types.
  bool fits(const Import &Wanted, const Export &Callee) const {
    auto IsAlike = [&](VariableId Given, VariableId Taken) {
      if (Given == None || Taken == None)
        return Given == Taken;
      return Into.Variables[Given].Size ==
                 Callee.Function->Variables[Taken].Size &&
             Into.Variables[Given].IsReference ==
                 Callee.Function->Variables[Taken].IsReference;
    };
    return llvm::equal(Wanted.Arguments, Callee.Arguments, IsAlike) &&
           IsAlike(Into.Calls[Wanted.Call].Result, Callee.Result);
  }

  std::optional<Diagnostic> findObstacle(const Import &Wanted,
                                         const Export &Callee) const {
    const Kernel &Function = *Callee.Function;
    const Location &Where = Wanted.Missing.Where;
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
    for (Place Each : Function.Places) {
      Each.Owner += FirstVariable;
      Into.Places.push_back(std::move(Each));
    }
    for (Variable Each : Function.Variables) {
      Each.FirstPlace += FirstPlace;
      Each.EndPlace += FirstPlace;
      Each.Symbol.clear();
      Each.SameAs = None;
      if (!Each.LinkName.empty())
        if (auto [First, IsNew] =
                Objects.try_emplace(Each.LinkName, Into.Variables.size());
            !IsNew)
          Each.SameAs = First->second;
      // A header's static variable is the callee's in only one source file.
      Into.Fingerprint =
          llvm::stable_hash_combine(Into.Fingerprint, Each.SameAs);
      Into.Variables.push_back(std::move(Each));
    }
  }

  Renumbering append(const Import &Wanted, const Export &Callee) {
    const Kernel &Function = *Callee.Function;
    Call &Entry = Into.Calls[Wanted.Call];
    Renumbering New{std::vector<VariableId>(Function.Variables.size()),
                    static_cast<VariableId>(Into.Variables.size()),
                    Into.StatementCount,
                    static_cast<CallId>(Into.Calls.size())};
    std::iota(New.Variables.begin(), New.Variables.end(), New.FirstVariable);
    for (auto [Taken, Given] : llvm::zip(Callee.Arguments, Wanted.Arguments))
      New.Variables[Taken] = Given;
    if (Callee.Result != None)
      New.Variables[Callee.Result] = Entry.Result;

    appendVariables(Function);
    Into.StatementCount += Function.StatementCount;
    for (const Call &Each : Function.Calls)
      New.apply(Into.Calls.emplace_back(Each));
    Entry.Body = Function.Body;
    New.apply(Entry.Body);
    Entry.FirstLocal = New.FirstVariable;
    Entry.EndLocal = Into.Variables.size();
    Into.Fingerprint =
        llvm::stable_hash_combine(Into.Fingerprint, Function.Fingerprint);
    Into.DependsOnArchitecture |= Function.DependsOnArchitecture;
    return New;
  }

  const Exports &Known;
  Kernel &Into;
  std::map<std::string, VariableId> Objects;
  std::vector<const Export *> Open;
};

std::shared_ptr<const Kernel> linked(const Kernel &Alone,
                                     const Exports &Known) {
  auto Whole = std::make_shared<Kernel>(Alone);
  Linker Resolver(Known, *Whole);
  Whole->Obstacle.reset();
  for (const Import &Each : std::exchange(Whole->Imports, {}))
    if (!Whole->Obstacle)
      Whole->Obstacle = Resolver.resolve(Each);
  return Whole;
}

} // namespace

void link(llvm::ArrayRef<Unit *> Units) {
  Exports Known;
  for (const Unit *Read : Units)
    for (const Export &Each : Read->Exports) {
      const Export *&First =
          Known.try_emplace(Each.Function->MangledName, &Each).first->second;
      if (First && First->Function->Fingerprint != Each.Function->Fingerprint)
        First = nullptr;
    }
  for (Unit *Read : Units)
    for (std::shared_ptr<const Kernel> &Each : Read->Kernels)
      if (!Each->Imports.empty())
        Each = linked(*Each, Known);
}

} // namespace ksplit::model
