#include "emit/Names.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {
using namespace analysis;

/// "p.position[2]" becomes "p_position_2".
static std::string asIdentifier(llvm::StringRef Path) {
  std::string Name;
  for (char Each : Path)
    if (llvm::isAlnum(Each) || Each == '_' || !llvm::isASCII(Each))
      Name += Each;
    else if (Each != ']')
      Name += '_';
  return Name;
}

/// The callee that does most of a stage's work, or else what it leaves behind.
static std::string purposeOf(Facts &Known, const program::Program &Parts,
                             const program::Stage &Named) {
  const model::Kernel &Kernel = Known.kernel();
  auto Weight = [](const Work &Cost) {
    return Cost.Instructions + 20 * Cost.DependentLoads;
  };
  std::string Callee;
  std::string Result;
  double Heaviest = Weight(Named.Does.Cost) / 3;
  forEachNode(Named.Body, [&](const Node &Code) {
    if (Code.Part == Role::Carry && !Code.IsReplayed)
      Result = Parts.Fields[Code.Tag].Name;
    if (!Code.Own)
      return;
    for (model::CallId Id : Known.calleesOf(*Code.Own))
      if (double Own = Weight(Known.effectsOf(Id).Cost);
          Own > Heaviest && !Kernel.Calls[Id].Callee.starts_with("operator")) {
        Heaviest = Own;
        Callee = Kernel.Calls[Id].Callee;
      }
    for (auto [Each, Times] : Code.Own->Accesses)
      if (auto Argument = Known.pointers().argumentOf(Each->Objects.front());
          Argument && Each->Writes)
        Result = Kernel.Variables[Kernel.Places[*Argument].Owner].Name;
  });
  // nvcc allows only ASCII in a kernel's name.
  std::string Purpose = asIdentifier(Callee.empty() ? Result : Callee);
  return llvm::isASCII(Purpose) ? Purpose : "";
}

Names::Names(Facts &Known, const program::Program &Parts,
             std::set<std::string> &Taken) {
  const model::Kernel &Kernel = Known.kernel();
  if (Parts.FrameBytes != 0)
    Frame = model::freshName(Kernel, Kernel.Name + "_Frame", Taken);
  for (auto [Index, Each] : llvm::enumerate(Parts.Stages)) {
    std::string Purpose =
        llvm::StringRef(purposeOf(Known, Parts, Each)).trim('_').str();
    Stages.push_back(
        model::freshName(Kernel,
                         Kernel.Name + "_" + std::to_string(Index + 1) +
                             (Purpose.empty() ? "" : "_" + Purpose),
                         Taken));
  }
  if (!Parts.KeptShared.empty())
    SharedStruct = model::freshName(Kernel, Kernel.Name + "_Shared", Taken);
  std::set<std::string> Locals;
  for (model::VariableId Id :
       llvm::concat<const model::VariableId>(Parts.Hoisted, Parts.KeptShared))
    if (!Shared.contains(Id))
      Shared[Id] = model::freshName(
          Kernel, Kernel.Variables[Id].Name + "_shared", Locals);
  if (Parts.Limits.needsCopy())
    Fallback = model::freshName(Kernel, Kernel.Name + "_capped", Taken);
  Companions = model::freshName(Kernel, Kernel.Name + "_stages", Taken);
  Record = localName(Kernel, "resumeAt");
  std::set<std::string> Used = {Record};
  Fields.resize(Parts.Fields.size());
  // The fields were found from the last cut to the first.
  for (size_t Index = Fields.size(); Index-- > 0;) {
    std::string Wish = asIdentifier(Parts.Fields[Index].Name);
    Fields[Index] = Wish;
    for (unsigned Number = 2; !Used.insert(Fields[Index]).second; ++Number)
      Fields[Index] = Wish + "_" + std::to_string(Number);
  }
}

std::string localName(const model::Kernel &Kernel, std::string Wish) {
  while (Kernel.LocalIdentifiers.contains(Wish))
    Wish += '_';
  return Wish;
}

} // namespace ksplit::emit
