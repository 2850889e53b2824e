// The facts as text, for tests and debugging.
#include "analysis/flow/Facts.h"
#include "model/Dump.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::analysis {
using namespace model;

static std::string dumpSum(const Facts &Analysis, const Polynomial &Sum);

static std::string dumpAtom(const Facts &Analysis, const Atom &Factor) {
  const Kernel &Owner = Analysis.kernel();
  switch (Factor.Kind) {
  case Atom::Sort::Builtin:
    return dumpExpression(Owner, {Operation::Builtin, {}, Factor.Id});
  case Atom::Sort::Address:
    return "&" + dumpVariable(Owner, Factor.Id);
  case Atom::Sort::Unknown:
    return "unknown#" + std::to_string(Factor.Id);
  case Atom::Sort::Wrapped:
    return (Factor.Signed ? "int" : "uint") + std::to_string(Factor.Id) + "(" +
           dumpSum(Analysis, Factor.Inner) + ")";
  default:
    return dumpPlace(Owner, Factor.Id);
  }
}

static std::string dumpSum(const Facts &Analysis, const Polynomial &Sum) {
  llvm::SmallVector<std::string> Terms;
  for (const auto &[Product, Coefficient] : Sum.Terms) {
    llvm::SmallVector<std::string> Factors;
    if (Coefficient != 1 || Product.empty())
      Factors.push_back(std::to_string(Coefficient));
    for (AtomId Id : Product)
      Factors.push_back(dumpAtom(Analysis, Analysis.symbols().atom(Id)));
    Terms.push_back(llvm::join(Factors, " * "));
  }
  return Terms.empty() ? "0" : llvm::join(Terms, " + ");
}

static void dumpAccess(const PointsTo &Pointers, const Access &Memory,
                       llvm::raw_ostream &Out) {
  Out << (!Memory.Writes ? "loads" : Memory.Reads ? "updates" : "stores");
  for (ObjectId Object : Memory.Objects)
    Out << " " << Pointers.dumpObject(Object);
}

static void dumpEffects(const Facts &Analysis, const Effects &Code,
                        llvm::raw_ostream &Out) {
  llvm::ListSeparator Separator("; ");
  for (auto [Verb, Places] :
       {std::pair("reads", &Code.Reads), std::pair("writes", &Code.Writes),
        std::pair("kills", &Code.Kills)}) {
    if (!Places->empty())
      Out << Separator << Verb;
    for (PlaceId Id : *Places)
      Out << " " << dumpPlace(Analysis.kernel(), Id);
  }
  for (auto [Memory, Times] : Code.Accesses) {
    dumpAccess(Analysis.pointers(), *Memory, Out << Separator);
    if (Times != 1)
      Out << llvm::format(" %g times", Times);
  }
  if (Code.Does)
    Out << Separator << dumpTraits(Code.Does);
  Out << Separator << llvm::format("work %.1f\n", Code.Cost.Instructions);
}

void Facts::dump(llvm::raw_ostream &Out) {
  forEachRun(flowOf(Kernel->Body), 1, [&](const Node &Code, double) {
    dumpEffects(*this, *Code.Own, Out << "s" << Code.Id << ": ");
  });
  for (CallId Id = 0; Id < Kernel->Calls.size(); ++Id)
    dumpEffects(*this, effectsOf(Id), Out << "call " << Id << ": ");
}

void Facts::dumpAddresses(llvm::raw_ostream &Out) const {
  for (const Access *Memory : llvm::make_first_range(Whole.Accesses)) {
    dumpAccess(Pointers, *Memory, Out);
    if (Memory->Address)
      Out << ", " << Memory->Source->Size << " bytes at "
          << dumpSum(*this, *Memory->Address);
    Out << (Memory->IsIndirect ? ", indirect\n" : "\n");
  }
}

} // namespace ksplit::analysis
