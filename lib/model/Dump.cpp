#include "model/Dump.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::model {

std::string dumpVariable(const Kernel &Owner, VariableId Id) {
  return Owner.Variables[Id].Name + "#" + std::to_string(Id);
}

std::string dumpPlace(const Kernel &Owner, PlaceId Id) {
  const Place &Part = Owner.Places[Id];
  return dumpVariable(Owner, Part.Owner) +
         Part.Path.value_or("+" + std::to_string(Part.Offset));
}

std::string dumpTraits(Traits Flags) {
  constexpr const char *Names[] = {
      "barrier",       "warp-collective", "fence",        "atomic",
      "volatile",      "output",          "transient",    "heap",
      "asynchronous",  "cluster",         "grid-wide",    "device-launch",
      "unknown",       "approximate",     "thread-index", "block-index",
      "makes-pointer", "uncached",        "partial",      "shared-space",
      "keeps-bits",    "summarized"};
  static_assert(1U << (std::size(Names) - 1) == Summarized);
  llvm::SmallVector<llvm::StringRef> Present;
  for (auto [Bit, Name] : llvm::enumerate(Names))
    if (Flags >> Bit & 1)
      Present.push_back(Name);
  return llvm::join(Present, "|");
}

std::string dumpExpression(const Kernel &Owner, const Expression &Code) {
  switch (Code.Op) {
  case Operation::Constant:
    return Code.Value          ? std::to_string(*Code.Value)
           : Code.Text.empty() ? "constant"
                               : Code.Text;
  case Operation::Address:
    return "&" + dumpVariable(Owner, Code.Id);
  case Operation::Builtin:
    return std::string(BuiltinNames[Code.Id / 3]) + "." + "xyz"[Code.Id % 3];
  case Operation::Declare:
    return "declare " + dumpVariable(Owner, Code.Id);
  case Operation::Call:
    return "call " + std::to_string(Code.Id);
  default:
    break;
  }
  constexpr const char *Names[] = {
      "",         "",         "",        "load",     "store",
      "update",   "",         "offset",  "narrow",   "add",
      "subtract", "multiply", "convert", "compute",  "reduce",
      "choice",   "sequence", "",        "intrinsic"};
  static_assert(std::size(Names) ==
                static_cast<size_t>(Operation::Intrinsic) + 1);
  std::string Text = Names[static_cast<size_t>(Code.Op)];
  if (Code.Size)
    Text += std::to_string(Code.Size);
  if (Code.IsOperator)
    Text = Code.Text;
  else if (!Code.Text.empty())
    Text += ":" + Code.Text;
  if (Code.Does)
    Text += "[" + dumpTraits(Code.Does) + "]";
  llvm::SmallVector<std::string> Operands;
  for (const Expression &Operand : Code.Operands)
    Operands.push_back(dumpExpression(Owner, Operand));
  return Text + "(" + llvm::join(Operands, ", ") + ")";
}

static void dumpStatement(const Kernel &Owner, const Statement &Root,
                          unsigned Depth, llvm::raw_ostream &Out) {
  constexpr const char *Shapes[] = {"block", "code", "if",  "switch",
                                    "label", "loop", "jump"};
  Out.indent(2 * Depth) << "s" << Root.Id << " "
                        << Shapes[static_cast<size_t>(Root.Kind)];
  if (Root.Kind == Shape::Code || Root.Kind == Shape::Label)
    Out << " " << dumpExpression(Owner, Root.Code);
  if (Root.Kind == Shape::Jump)
    Out << (Root.Continues ? " continues s" : " leaves s") << Root.Target;
  if (Root.Span)
    Out << " over " << dumpExpression(Owner, *Root.Span) << " by "
        << Root.Stride;
  if (Root.Indivisible)
    Out << " within " << describe(*Root.Indivisible);
  Out << "\n";
  for (const Statement &Child : Root.Children)
    dumpStatement(Owner, Child, Depth + 1, Out);
}

void Kernel::dump(llvm::raw_ostream &Out) const {
  constexpr const char *Kinds[] = {"parameter", "local",    "shared",
                                   "global",    "constant", "name"};
  Out << "kernel " << DisplayName << "\n";
  for (auto [Id, Declared] : llvm::enumerate(Variables))
    Out << "  " << Kinds[static_cast<size_t>(Declared.Kind)] << " "
        << dumpVariable(*this, Id) << ", " << Declared.Size << " bytes\n";
  dumpStatement(*this, Body, 1, Out);
  for (auto [Id, Site] : llvm::enumerate(Calls)) {
    Out << "call " << Id << " of " << Site.Callee;
    if (Site.SummaryOf != None)
      Out << ", a summary of call " << Site.SummaryOf;
    else if (Site.Obstacle)
      Out << ", which stays a call";
    Out << "\n";
    dumpStatement(*this, Site.Body, 1, Out);
  }
}

} // namespace ksplit::model
