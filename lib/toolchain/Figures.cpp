#include "toolchain/Figures.h"
#include "toolchain/MangledNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"

namespace ksplit::toolchain {
namespace {

/// Sets \p Figure to the number that stands before \p Label, if there is one.
void readNumber(llvm::StringRef Line, llvm::StringRef Label, unsigned &Figure) {
  size_t End = Line.find(Label);
  if (End == llvm::StringRef::npos)
    return;
  unsigned Number = 0;
  if (!Line.take_front(End).rsplit(' ').second.getAsInteger(10, Number))
    Figure = Number;
}

} // namespace

FiguresByKernel parseFigures(llvm::StringRef Output) {
  FiguresByKernel Result;
  Figures *Current = nullptr;
  for (llvm::StringRef Line : llvm::split(Output, '\n')) {
    if (Line.contains("Compiling entry function '")) {
      Current = &Result[Line.split('\'').second.split('\'').first.str()];
    } else if (Line.contains("Function properties for ")) {
      auto Known = Result.find(Line.split(" for ").second.trim("': \r").str());
      Current = Known == Result.end() ? nullptr : &Known->second;
    } else if (Current) {
      readNumber(Line, " registers", Current->Registers);
      readNumber(Line, " bytes stack frame", Current->StackBytes);
      readNumber(Line, " bytes cumulative stack", Current->StackBytes);
      readNumber(Line, " stack, ", Current->StackBytes);
      readNumber(Line, " bytes spill stores", Current->SpillStoreBytes);
      readNumber(Line, " bytes spill loads", Current->SpillLoadBytes);
      readNumber(Line, " bytes smem", Current->SharedBytes);
      readNumber(Line, " bytes code", Current->CodeBytes);
    }
  }
  return Result;
}

std::string describeCode(llvm::StringRef Cubin) {
  std::string Lines;
  auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({Cubin, "cubin"}));
  if (!File)
    return Lines;
  for (const llvm::object::SectionRef &Each : (*File)->sections())
    if (auto Name = llvm::expectedToOptional(Each.getName());
        Name && Name->consume_front(".text."))
      Lines += ("Function properties for " + *Name + "\n " +
                llvm::Twine(Each.getSize()) + " bytes code\n")
                   .str();
  return Lines;
}

const Figures *findFigures(const FiguresByKernel &All,
                           llvm::StringRef Mangled) {
  if (auto Exact = All.find(Mangled.str()); Exact != All.end())
    return &Exact->second;
  for (Detail Kept : {Detail::Parameters, Detail::NameOnly}) {
    std::string Wanted = comparableName(Mangled, Kept);
    // Only a template's parameter types can differ, and not an overload's.
    if (Kept == Detail::NameOnly && !Wanted.ends_with(">()"))
      break;
    std::vector<const Figures *> Alike;
    for (const auto &[Name, Found] : All)
      if (comparableName(Name, Kept) == Wanted)
        Alike.push_back(&Found);
    if (Alike.size() == 1)
      return Alike.front();
  }
  return nullptr;
}

} // namespace ksplit::toolchain
