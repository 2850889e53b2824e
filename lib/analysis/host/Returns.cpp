#include "analysis/host/Returns.h"
#include "llvm/ADT/STLExtras.h"

namespace ksplit::analysis {
using namespace model;

namespace {

class ReturnFinder {
public:
  std::vector<Return> Found;

  explicit ReturnFinder(VariableId Result) : Result(Result) {}

  /// \p Pending holds the statements still to run, the next one last.
  bool follow(std::vector<const Statement *> Pending, Return Way) {
    constexpr size_t MostTests = 8;
    while (!Pending.empty()) {
      const Statement &Next = *Pending.back();
      Pending.pop_back();
      if (!setsResult(Next))
        continue;
      if (Next.Kind == Shape::Code) {
        Way.Value = &Next.Code.Operands[1];
        Found.push_back(std::move(Way));
        return true;
      }
      if (Next.IsUnstructured || Way.Tests.size() == MostTests ||
          (Next.Kind != Shape::Block && Next.Kind != Shape::If))
        return false;
      if (Next.Kind == Shape::Block) {
        for (const Statement &Child : llvm::reverse(Next.Children))
          Pending.push_back(&Child);
        continue;
      }
      Return Taken = Way;
      Taken.Tests.emplace_back(&Next.Children[0].Code, true);
      Pending.push_back(&Next.Children[1]);
      if (!follow(Pending, std::move(Taken)))
        return false;
      Way.Tests.emplace_back(&Next.Children[0].Code, false);
      Pending.back() = &Next.Children[2];
    }
    return false;
  }

private:
  /// The callee ends after such a store.
  bool setsResult(const Statement &Part) const {
    const Expression &Code = Part.Code;
    return (Code.Op == Operation::Store &&
            Code.Operands[0].Op == Operation::Address &&
            Code.Operands[0].Id == Result) ||
           llvm::any_of(Part.Children, [&](const Statement &Child) {
             return setsResult(Child);
           });
  }

  VariableId Result;
};

} // namespace

std::vector<Return> returnsOf(const Call &Site) {
  ReturnFinder Search(Site.Result);
  if (Site.SummaryOf != None || !Search.follow({&Site.Body}, {}))
    return {};
  return std::move(Search.Found);
}

} // namespace ksplit::analysis
