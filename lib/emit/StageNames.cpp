#include "emit/StageNames.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/HostText.h"
#include "emit/Names.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::emit {
using namespace analysis;

namespace {

/// nvcc allows only ASCII in a kernel's name. Empty for any other.
std::string asWord(llvm::StringRef Name) {
  std::string Word = asIdentifier(Name);
  return llvm::isASCII(Word) ? llvm::StringRef(Word).trim('_').str() : "";
}

double weightOf(const Work &Cost) {
  return Cost.Instructions + 20 * Cost.DependentLoads;
}

/// The callee that does a third of the work or more, or nothing.
std::string mainCalleeOf(Facts &Analysis, const Node &Code, const Work &Whole) {
  std::string Callee;
  double Heaviest = weightOf(Whole) / 3;
  forEachNode(Code, [&](const Node &Part) {
    if (!Part.Own)
      return;
    for (model::CallId Id : Analysis.calleesOf(*Part.Own)) {
      const std::string &Name = Analysis.kernel().Calls[Id].Callee;
      if (double Weight = weightOf(Analysis.effectsOf(Id).Cost);
          Weight > Heaviest && !Name.starts_with("operator")) {
        Heaviest = Weight;
        Callee = Name;
      }
    }
  });
  return asWord(Callee);
}

struct Purpose {
  std::string Action;
  /// The last value that it saves, or the last array that it writes.
  std::string Result;
  unsigned Line = 0;
};

Purpose purposeOf(Facts &Analysis, const program::Variant &Variant,
                  const program::Stage &Stage) {
  const model::Kernel &Kernel = Analysis.kernel();
  Purpose Own{mainCalleeOf(Analysis, Stage.Body, Stage.Does.Cost), "",
              Stage.From.Line};
  std::string Verb;
  forEachNode(Stage.Body, [&](const Node &Part) {
    if (Part.Part == Role::Carry && !Part.IsReplayed)
      std::tie(Verb, Own.Result) =
          std::pair("compute_", asWord(Variant.Fields[Part.Tag].Name));
    if (!Part.Own)
      return;
    for (auto [Touch, Times] : Part.Own->Accesses)
      if (auto Argument =
              Analysis.pointers().argumentOf(Touch->Objects.front());
          Argument && Touch->Writes)
        std::tie(Verb, Own.Result) = std::pair(
            "store_",
            asWord(Kernel.Variables[Kernel.Places[*Argument].Owner].Name));
  });
  if (Stage.Finishes)
    Own.Action = "finish_loop";
  if (!Own.Action.empty())
    return Own;
  if (!Stage.Within.empty())
    Own.Action = "loop";
  else if (Stage.Number == 0 &&
           !(Variant.Loops.empty() && Variant.RegroupedCuts.empty()))
    Own.Action = "start";
  else if (Own.Result.empty())
    Own.Action = "line" + std::to_string(Own.Line);
  else
    Own.Action = Verb + std::exchange(Own.Result, "");
  return Own;
}

/// Stages with the same action get their results, or else their lines.
std::string suffixOf(const Purpose &Own, llvm::ArrayRef<Purpose> All) {
  std::set<std::string> Results;
  size_t Namesakes = 0;
  for (const Purpose &Other : All)
    if (Other.Action == Own.Action) {
      ++Namesakes;
      Results.insert(Other.Result);
    }
  if (Namesakes == 1)
    return Own.Action;
  return Own.Action + "_" +
         (Results.size() == Namesakes && !Results.contains("")
              ? Own.Result
              : "line" + std::to_string(Own.Line));
}

std::string suffixOfWhole(const program::Variant &Variant) {
  const plan::StageSettings &Settings = Variant.Stages.front().Settings;
  if (unsigned Lanes = Variant.Stages.front().Team.Lanes)
    return "teams_of_" + std::to_string(Lanes);
  std::vector<std::string> Words;
  for (const auto &[Applies, Word] :
       {std::pair<bool, std::string>(!Variant.Rolled.empty(), "rolled"),
        {!Variant.Outlined.empty(), "noinline"},
        {!Variant.Edited.Tables.empty(), "static_tables"},
        {!Variant.Edited.Unrolled.empty(), "unrolled"},
        {!Variant.Edited.Excerpts.empty(), "inlined"},
        {!Variant.Moved.empty(), "in_scratch"},
        {Settings.Registers, "cap" + std::to_string(Settings.Registers)},
        {Settings.SpillThreads, "spilling"},
        {Settings.Block, "blocks" + std::to_string(Settings.Block)}})
    if (Applies)
      Words.push_back(Word);
  return Words.empty() ? "whole" : llvm::join(Words, "_");
}

std::string suffixOfLacking(Facts &Analysis, const program::Variant &Variant) {
  constexpr size_t MostNamed = 2;
  std::string Suffix = "without";
  for (llvm::ArrayRef<const model::Statement *> Arm :
       llvm::ArrayRef(Variant.LeftOut).take_front(MostNamed)) {
    Node Code;
    for (const model::Statement *Part : Arm)
      Code.Children.push_back(Analysis.flowOf(*Part));
    std::string Word =
        mainCalleeOf(Analysis, Code, summarize(Analysis.kernel(), Code).Cost);
    if (Word.empty() || Suffix.ends_with("_" + Word))
      Word = "line" + std::to_string(Arm.front()->Where.Line);
    Suffix += "_" + Word;
  }
  if (size_t Count = Variant.LeftOut.size(); Count > MostNamed)
    Suffix += "_and_" + std::to_string(Count - MostNamed) + "_more";
  return Suffix;
}

std::string suffixOfConstants(const model::Kernel &Kernel,
                              const program::Variant &Variant) {
  constexpr size_t MostNamed = 2;
  std::vector<HostExpr> Numbers = Variant.Constants;
  bool IsAligned = std::erase_if(Numbers, [](const HostExpr &Test) {
    return Test.Operands.front().Kind == HostExpr::Sort::Call;
  });
  if (Numbers.empty())
    return "aligned";
  std::string Suffix = IsAligned ? "aligned_for" : "for";
  for (const HostExpr &Test : llvm::ArrayRef(Numbers).take_front(MostNamed))
    Test.forEachPart([&](const HostExpr &Part) {
      if (Part.Kind == HostExpr::Sort::Argument)
        Suffix += "_" + asWord(argumentText(Kernel, Part.Value));
      if (Part.Kind == HostExpr::Sort::Integer)
        Suffix += (Part.Value < 0 ? "_minus" : "_") +
                  asWord(std::to_string(Part.Value));
    });
  if (size_t Count = Numbers.size(); Count > MostNamed)
    Suffix += "_and_" + std::to_string(Count - MostNamed) + "_more";
  return Suffix;
}

} // namespace

std::vector<std::string> stageSuffixes(Facts &Analysis,
                                       const program::Program &Program) {
  std::vector<std::string> Suffixes;
  for (const program::Variant &Variant : Program.Variants) {
    if (Variant.Stages.size() == 1) {
      Suffixes.push_back(!Variant.Constants.empty()
                             ? suffixOfConstants(Analysis.kernel(), Variant)
                         : Variant.LeftOut.empty()
                             ? suffixOfWhole(Variant)
                             : suffixOfLacking(Analysis, Variant));
      continue;
    }
    std::vector<Purpose> Purposes;
    for (const program::Stage &Stage : Variant.Stages)
      Purposes.push_back(purposeOf(Analysis, Variant, Stage));
    for (const Purpose &Own : Purposes)
      Suffixes.push_back(std::to_string(Suffixes.size() + 1) + "_" +
                         suffixOf(Own, Purposes));
  }
  return Suffixes;
}

} // namespace ksplit::emit
