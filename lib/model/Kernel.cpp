#include "model/Kernel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::model {

uint32_t hashOfName(llvm::StringRef Name) {
  // DenseSet keeps the two largest values for itself.
  return llvm::xxh3_64bits(Name) >> 33;
}

const char *describe(Bond Holding) {
  constexpr const char *Texts[] = {
      "a macro", "the life of an object with a destructor",
      "the reach of a goto", "a switch that declares a variable",
      "a switch with nested labels"};
  return Texts[static_cast<size_t>(Holding)];
}

std::string freshName(const Kernel &Owner, const std::string &Wish,
                      std::set<std::string> &Taken) {
  // Trying every number would be quadratic in a function's calls.
  constexpr size_t MostInOrder = 16;
  std::string Name = Wish;
  for (size_t Number = 2; Owner.Identifiers->contains(hashOfName(Name)) ||
                          !Taken.insert(Name).second;
       Number = std::max(Number + 1, Number < MostInOrder ? 0 : Taken.size()))
    Name = Wish + "_" + std::to_string(Number);
  return Name;
}

bool forbidsOnlyCuts(const Diagnostic &Obstacle) {
  return llvm::is_contained(
      {Problem::UnknownEffects, Problem::Unsupported, Problem::Recursion},
      Obstacle.Kind);
}

std::pair<Location, std::string> familyOf(const Kernel &Instance) {
  return {Instance.Where,
          Instance.HasOwnWrapper || Instance.Runs ? Instance.MangledName : ""};
}

std::string fingerprintOf(const Kernel &Owner) {
  return llvm::utohexstr(static_cast<uint32_t>(Owner.Fingerprint), true, 8);
}

std::optional<llvm::StringRef> unrollPragmaOf(const Statement &Loop) {
  static const llvm::Regex Pragma("^[ \t]*#[ \t]*pragma[ \t]+unroll([^/]*)",
                                  llvm::Regex::Newline);
  llvm::SmallVector<llvm::StringRef, 2> Parts;
  if (!Pragma.match(Loop.Lead, &Parts))
    return std::nullopt;
  return Parts[1].trim(" \t\r()");
}

VariableId objectOf(const Kernel &Owner, VariableId Id) {
  VariableId First = Owner.Variables[Id].SameAs;
  assert((First == None || First < Id) && "SameAs names an earlier variable");
  return First == None ? Id : First;
}

static void forEachPart(const Statement &Whole,
                        llvm::function_ref<void(const Statement &)> Visit) {
  Visit(Whole);
  for (const Statement &Part : Whole.Children)
    forEachPart(Part, Visit);
}

void forEachStatement(const Kernel &Owner,
                      llvm::function_ref<void(const Statement &)> Visit) {
  forEachPart(Owner.Body, Visit);
  for (const Call &Site : Owner.Calls)
    forEachPart(Site.Body, Visit);
}

std::set<StatementId> declarationsOf(const Kernel &Owner,
                                     const std::set<VariableId> &Objects) {
  std::set<StatementId> Declarations;
  if (!Objects.empty())
    forEachStatement(Owner, [&](const Statement &Part) {
      for (VariableId Id : Part.Declares)
        if (Objects.contains(objectOf(Owner, Id)))
          Declarations.insert(Part.Id);
    });
  return Declarations;
}

} // namespace ksplit::model
