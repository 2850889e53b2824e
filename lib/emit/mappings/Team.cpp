// A stage in which several lanes stand in for each thread.
#include "emit/Stages.h"
#include "emit/mappings/MappingPrinter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::emit {
using analysis::Node;
using llvm::formatv;
using program::TeamStep;

namespace {

class TeamStepPrinter {
public:
  TeamStepPrinter(const StageSite &Site, BodyPrinter &Body, Writer &Out)
      : Kernel(Site.kernel()), Team(Site.Stage.Team),
        Block(Site.Stage.Settings.Block), Lanes(Site.local("lanes")),
        Body(Body), Out(Out) {}

  void print(const Node &Next) {
    using enum TeamStep::Sort;
    const TeamStep &Step = Team.Steps[Next.Tag];
    std::string Value =
        Step.Handovers.empty() ? "" : elementOf(Step.Handovers.front());
    switch (Step.Kind) {
    case Round:
      return printRound(Next, Step);
    case Lead:
      return printLead(Next, Step);
    case Meet:
      return synchronize(Step);
    case Mark:
      return Out.line(Value + ".set();");
    case IfMarked:
      return printBraced("if (" + Value + ".isSet())", Next);
    case AddEntry:
      return Out.line(formatv("{0}.add({1});", listName(),
                              llvm::join(namesOf(Step.Listed, {Value}), ", ")));
    case ForEachEntry:
      return printEntries(Next, Step, Value);
    case SaveTerm:
      return printTerm(*Next.Source, Step.Item, Value);
    case Save:
      return Out.line(Value + ".save(" + textOf(Step.Item) + ");");
    case Restore:
      return Out.line(Value + ".restore(" + textOf(Step.Item) + ");");
    case Initialize:
      return Out.line(
          Kernel.Variables[Kernel.Places[Step.Item].Owner].Declarator + " = " +
          Value + ".get();");
    case Array:
      return printArray(Step);
    case Scope:
      return printInside(Next, "{", "}");
    case WithTerms:
    case WithOwnTerms:
      return printWithTerms(Next, Step);
    }
  }

private:
  bool isStep(const Node &Part, TeamStep::Sort Kind) const {
    return Part.Part == analysis::Role::OfMapping &&
           Team.Steps[Part.Tag].Kind == Kind;
  }

  std::string textOf(model::PlaceId Id) const {
    const model::Place &Slot = Kernel.Places[Id];
    return Kernel.Variables[Slot.Owner].Name + Slot.Path.value_or("");
  }

  std::string nameOf(unsigned Handover) {
    return Body.nameFor(asIdentifier(Team.Handovers[Handover].Name), Handover);
  }

  std::string indexOf(const analysis::ConstantLoop &Inner) const {
    std::string Counter = textOf(Inner.Counted.Place);
    std::string Steps =
        Inner.Counted.Stride < 0
            ? formatv("{0} - {1}", Inner.First, Counter).str()
        : Inner.First == 0
            ? Counter
            : formatv("{0} {1} {2}", Counter, Inner.First < 0 ? '+' : '-',
                      std::abs(Inner.First))
                  .str();
    int64_t Stride = std::abs(Inner.Counted.Stride);
    return Stride == 1 ? Steps : formatv("({0}) / {1}", Steps, Stride).str();
  }

  std::string elementOf(unsigned Handover) {
    std::string Text = nameOf(Handover);
    for (const analysis::ConstantLoop &Inner : Team.Handovers[Handover].Indices)
      Text += "[" + indexOf(Inner) + "]";
    return Text;
  }

  std::vector<std::string> namesOf(llvm::ArrayRef<unsigned> Handovers,
                                   std::vector<std::string> Before = {}) {
    for (unsigned Index : Handovers)
      Before.push_back(nameOf(Index));
    return Before;
  }

  std::string listName() { return Body.nameFor("list", 0); }

  static std::string classOf(const program::Handover &Handed) {
    using enum program::Handover::Sort;
    return inRuntime(Handed.Kind == Mark ? "Mark"
                     : Handed.Kind == Entries
                         ? "Entries"
                         : "Handover<" + Handed.Type + ">");
  }

  /// Returns their names.
  std::vector<std::string> declare(llvm::ArrayRef<unsigned> Handovers) {
    std::vector<std::string> Names;
    for (unsigned Index : Handovers) {
      const program::Handover &Value = Team.Handovers[Index];
      std::string Declarator = Names.emplace_back(nameOf(Index));
      for (const analysis::ConstantLoop &Inner : Value.Indices)
        Declarator += formatv("[{0}]", Inner.Count);
      Out.line(classOf(Value) + " " + Declarator + ";");
    }
    return Names;
  }

  void printBraced(const std::string &Head, const Node &Inner) {
    Out.open(Head + " {");
    Body.printChildren(Inner);
    Out.close();
  }

  void printEntry(const Node &Inner, const TeamStep &Step,
                  const std::string &Head) {
    Out.open(Head + " {");
    if (!Step.Listed.empty())
      Out.line(listName() + ".take(" + llvm::join(namesOf(Step.Listed), ", ") +
               ");");
    Body.printChildren(Inner);
    Out.close();
  }

  /// Short ones go several at a time, so that their loads are under way
  /// together. nvcc's own unrolling tests for the end after each.
  void printEntries(const Node &Inner, const TeamStep &Step,
                    const std::string &Entries) {
    constexpr unsigned MostStatements = 8;
    constexpr unsigned Together = 8;
    unsigned Statements = 0;
    forEachNode(
        Inner, [&](const Node &Part) { Statements += Part.Source != nullptr; });
    if (Statements <= MostStatements) {
      Out.open(formatv("while ({0}.take({1})) {{", Entries, Together));
      Out.directive("#pragma unroll");
      printEntry(Inner, Step,
                 formatv("for (int {0} = 0; {0} < {1}; ++{0})",
                         Body.nameFor("entry", 0), Together));
      Out.close();
    }
    printEntry(Inner, Step, "while (" + Entries + ".take(1))");
  }

  void synchronize(const TeamStep &Step) {
    if (Step.Synchronizes)
      Out.line(Lanes + ".sync();");
  }

  void printArray(const TeamStep &Step) {
    const model::Variable &Named = Kernel.Variables[Step.Item];
    Out.line(formatv(
        "auto &{0} = {1}.common<{2}, {3}, {4}>();", Named.Name, Lanes,
        Named.Type, Block,
        std::distance(Team.Arrays.begin(), Team.Arrays.find(Step.Item))));
    if (Step.Synchronizes)
      Out.line(Lanes + ".clear(" + Named.Name + ");");
  }

  void printTerm(const model::Statement &Source, unsigned Number,
                 const std::string &Value) {
    const model::Term &Part = Source.Terms[Number - 1];
    Out.userText(
        Value + ".save(" +
            Out.userPiece(Source.Text.substr(Part.TextOffset, Part.TextLength),
                          model::Piece::Whole, Part.From) +
            ");",
        Source.Where.Column);
  }

  void printWithTerms(const Node &Code, const TeamStep &Step) {
    std::vector<Replacement> Parts;
    for (auto [Number, Value] : llvm::zip_equal(Step.Terms, Step.Handovers)) {
      const model::Term &Part = Code.Source->Terms[Number - 1];
      Parts.push_back(
          {Part.TextOffset, Part.TextLength,
           elementOf(Value) + (Step.Kind == TeamStep::Sort::WithTerms
                                   ? ".get()"
                                   : ".saved()")});
    }
    Body.printReplacing(Code, std::move(Parts));
  }

  void printLead(const Node &Inner, const TeamStep &Step) {
    std::vector<std::string> Values = declare(Step.Handovers);
    synchronize(Step);
    printBraced("if (" + Lanes + ".isFirst())", Inner);
    synchronize(Step);
    if (!Values.empty())
      Out.line(Lanes + ".followFirst(" + llvm::join(Values, ", ") + ");");
  }

  /// The iterations of each round, if that is a constant.
  std::optional<unsigned> roundOf(const program::SharedLoop &Loop) const {
    if (!Loop.Count ||
        (*Loop.Count > Team.Lanes && *Loop.Count % Team.Lanes != 0))
      return std::nullopt;
    return std::min(*Loop.Count, Team.Lanes);
  }

  std::string takesPart(const program::SharedLoop &Loop,
                        const std::string &Round) const {
    if (std::optional<unsigned> Length = roundOf(Loop))
      return formatv("{0}.isAmong({1})", Round, *Length);
    return Round + ".takesPart(" +
           Out.userPiece(Loop.Source->Resumed->Test, model::Piece::Test,
                         Loop.Source->From) +
           ")";
  }

  /// \p StandIns come first.
  void printAhead(const Node &Ahead, const std::string &Head,
                  llvm::ArrayRef<std::string> StandIns) {
    // A `continue` ends the lane's own iteration.
    bool Continues = !exitsOf(Ahead).empty();
    Out.verbatim(Head + (Continues ? " do {" : " {"));
    Out.indent();
    for (const std::string &Declaration : StandIns)
      Out.line(Declaration);
    Body.printChildren(Ahead);
    Out.close(Continues ? "} while (false);" : "}");
  }

  void printInside(const Node &Inner, const std::string &Head,
                   const char *Tail) {
    Out.verbatim(Head);
    Out.indent();
    Body.printChildren(Inner);
    Out.close(Tail);
  }

  /// The lines that a round needs for its variables.
  struct RoundText {
    /// What each turn fetches.
    std::vector<std::string> Fetched;
    /// Once each lane has its counter.
    std::vector<std::string> BeforeAhead;
    std::vector<std::string> StandIns;
    std::vector<std::string> AfterAhead;
    std::vector<std::string> InEachTurn;
  };

  void addCells(const analysis::OwnCells &Cells, const std::string &Counter,
                RoundText &Text) {
    std::string Array = textOf(Cells.Place);
    std::string Name = Body.nameFor(asIdentifier(Array) + "_own", Cells.Place);
    std::string Operands = "(" + Array + ", " + Counter + ");";
    if (Cells.IsElement) {
      Text.BeforeAhead.push_back(formatv(
          "auto {0} = {1}<{2}, {3}>{4}", Name, inRuntime("elementOf"),
          Cells.Scale / Cells.Size, Cells.First / Cells.Size, Operands));
      Text.StandIns.push_back("auto &" + Array + " = " + Name + ";");
    } else {
      Text.AfterAhead.push_back(inRuntime(
          formatv("Cells<{0}, {1}, {2}{3}> {4}{5}", Cells.Size, Cells.Scale,
                  Cells.First,
                  Cells.Count == 1
                      ? ""
                      : formatv(", {0}, {1}", Cells.Count, Cells.Step).str(),
                  Name, Operands)));
    }
    if (!Cells.IsWritten)
      return;
    if (Cells.StaysInLane)
      return Text.AfterAhead.push_back(Name + ".keep(" + Array + ");");
    Text.Fetched.push_back(Name);
    Text.InEachTurn.push_back(Name + ".restore" + Operands);
  }

  void addSum(model::PlaceId Id, RoundText &Text) {
    std::string Sum = textOf(Id);
    std::string Name = Body.nameFor(asIdentifier(Sum) + "_before", Id);
    Text.BeforeAhead.push_back(
        formatv("const auto {0} = {1}({2});", Name, inRuntime("takeSum"), Sum));
    Text.AfterAhead.push_back(
        formatv("{0} = {1}.sumOf({0}, {2});", Sum, Lanes, Name));
  }

  void printLines(llvm::ArrayRef<std::string> Lines) {
    for (const std::string &Line : Lines)
      Out.line(Line);
  }

  void printTurns(const Node &Parts, const program::SharedLoop &Loop,
                  const std::string &Round, RoundText Text) {
    // Instructions of a turn. A longer one hides its own shuffles.
    constexpr double LongestUnrolled = 40;
    bool HasRound = false;
    forEachNode(Parts.Children[1], [&](const Node &Part) {
      HasRound |= isStep(Part, TeamStep::Sort::Round);
    });
    std::string Turn = Body.nameFor("turn", 0);
    bool IsShort =
        Loop.InOrder.Instructions + Loop.HandedWords <= LongestUnrolled;
    Out.directive(!Loop.HasList && !HasRound &&
                          (IsShort || (roundOf(Loop) && !Loop.InOrder.HasLoop))
                      ? "#pragma unroll"
                      : "#pragma unroll 1");
    Out.open(formatv("for (int {0} = 0; {0} < {1}; ++{0}) {{", Turn,
                     roundOf(Loop).value_or(Team.Lanes)));
    Text.Fetched.insert(Text.Fetched.begin(), Turn);
    std::string Enters =
        Round + ".enters(" + llvm::join(Text.Fetched, ", ") + ")";
    // A lane past the loop's end has set no mark.
    if (Text.InEachTurn.empty() && !Loop.HasList &&
        llvm::all_of(Parts.Children[1].Children, [&](const Node &Part) {
          return isStep(Part, TeamStep::Sort::IfMarked);
        })) {
      Out.line(Enters + ";");
    } else {
      Out.line("if (!" + Enters + ")");
      Out.line("  continue;");
    }
    printLines(Text.InEachTurn);
    if (Loop.HasList) {
      Out.open("if (" + listName() + ".hasOverflowed()) {");
      Body.printChildren(Parts.Children[2]);
      Out.line("continue;");
      Out.close();
    }
    Body.printChildren(Parts.Children[1]);
    Out.close();
  }

  void printRound(const Node &Both, const TeamStep &Step) {
    const program::SharedLoop &Loop = Team.Loops[Step.Item];
    std::string Round = Body.nameFor("share", 0);
    std::string Counter = textOf(Loop.Counted.Place);
    RoundText Text{declare(Step.Handovers)};
    declare(Step.Listed);
    if (Loop.HasList)
      Out.line(inRuntime(formatv("List<{0}, {1}> {2};", Team.ListBytes, Block,
                                 Text.Fetched.emplace_back(listName()))));
    for (const analysis::OwnCells &Cells : Loop.Owned)
      addCells(Cells, Counter, Text);
    for (model::PlaceId Id : Loop.Summed)
      addSum(Id, Text);
    synchronize(Step);
    Out.line(formatv("auto {0} = {1}.share({2}, {3});", Round, Lanes, Counter,
                     Loop.Counted.Stride));
    printLines(Text.BeforeAhead);
    printAhead(Both.Children[0], "if (" + takesPart(Loop, Round) + ")",
               Text.StandIns);
    printLines(Text.AfterAhead);
    synchronize(Step);
    if (!Text.InEachTurn.empty() || !Both.Children[1].Children.empty())
      printTurns(Both, Loop, Round, std::move(Text));
    Out.line(Round + ".end();");
  }

  const model::Kernel &Kernel;
  const program::Team &Team;
  unsigned Block;
  std::string Lanes;
  BodyPrinter &Body;
  Writer &Out;
};

class TeamPrinter : public MappingPrinter {
public:
  std::vector<std::string> parameters(const StageSite &Site) const override {
    return {formatv("const {0}<{1}{2}> {3}", inRuntime("Teams"),
                    Site.Stage.Team.Lanes,
                    Site.Names.Frame.empty() ? "" : ", " + Site.Names.Frame,
                    Site.local("threads"))};
  }

  void printEntry(const StageSite &Site, Writer &Out) const override {
    printOwnThread(Site, Out);
    Out.line(formatv("const {0}<{1}{2}> {3};", inRuntime("Lanes"),
                     Site.Stage.Team.Lanes,
                     Site.Stage.Team.IsInStep ? ", /*InStep=*/true" : "",
                     Site.local("lanes")));
  }

  void printStep(const StageSite &Site, const Node &Next, BodyPrinter &Body,
                 Writer &Out) const override {
    TeamStepPrinter(Site, Body, Out).print(Next);
  }

  std::string launch(const StageSite &Site,
                     const std::string &Operands) const override {
    return inRuntime(formatv("launchInTeams<{0}>({1}, {2}, {3})",
                             Site.Stage.Team.Lanes, Site.local("grid"),
                             Site.Stage.Settings.Block, Operands));
  }

  std::string describe(const StageSite &Site,
                       const std::string &) const override {
    return formatv("{0} lanes stand in for a thread, and share {1}",
                   Site.Stage.Team.Lanes,
                   describeLoops(Site.Stage.Team.lines()));
  }
};

} // namespace

const MappingPrinter &printerOfTeam() {
  static const TeamPrinter Printer;
  return Printer;
}

} // namespace ksplit::emit
