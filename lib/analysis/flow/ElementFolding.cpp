#include "analysis/flow/ElementFolding.h"
#include "analysis/flow/ConstantFlow.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// The constant elements of some arrays are exposed.
class ElementFlow : public ConstantFlow {
public:
  ElementFlow(Facts &Analysis, const std::set<VariableId> &Arrays)
      : ConstantFlow(Analysis), Arrays(Arrays) {}

private:
  Knowledge readFrom(const Target &At, uint64_t Size,
                     Knowledge Address) const override {
    Knowledge Read = ConstantFlow::readFrom(At, Size, Address);
    return Read == Knowledge::Constant && Arrays.contains(At.Object)
               ? Knowledge::Exposed
               : Read;
  }

  void runCall(CallId Id) override {
    CallId Copy = Analysis.kernel().Calls[Id].SummaryOf;
    llvm::SaveAndRestore Enter(HidesArrays, Copy != None && namesArrays(Copy));
    ConstantFlow::runCall(Id);
  }

  Knowledge evaluateSummary(const Expression &Code) override {
    Knowledge Best = ConstantFlow::evaluateSummary(Code);
    return HidesArrays ? Knowledge::Exposed : Best;
  }

  bool namesArrays(const Expression &Code) {
    if (Code.Op == Operation::Call)
      return namesArrays(Code.Id);
    return (Code.Op == Operation::Address && Arrays.contains(Code.Id)) ||
           llvm::any_of(Code.Operands, [&](const Expression &Operand) {
             return namesArrays(Operand);
           });
  }

  bool namesArrays(const Statement &Part) {
    return namesArrays(Part.Code) ||
           llvm::any_of(Part.Children, [&](const Statement &Child) {
             return namesArrays(Child);
           });
  }

  bool namesArrays(CallId Id) {
    if (auto Known = NamesArrays.find(Id); Known != NamesArrays.end())
      return Known->second;
    const Call &Site = Analysis.kernel().Calls[Id];
    bool Does = Site.SummaryOf == None ? namesArrays(Site.Body)
                                       : namesArrays(Site.SummaryOf);
    return NamesArrays[Id] = Does;
  }

  const std::set<VariableId> &Arrays;
  /// In the summary of a callee that has one of the Arrays.
  bool HidesArrays = false;
  std::map<CallId, bool> NamesArrays;
};

} // namespace

bool mayFoldElements(Facts &Analysis, const std::set<VariableId> &Arrays) {
  if ((Analysis.effects().Does & Approximate) == 0 || Arrays.empty())
    return false;
  ElementFlow Search(Analysis, Arrays);
  Search.runKernel();
  return Search.IsFolded;
}

} // namespace ksplit::analysis
