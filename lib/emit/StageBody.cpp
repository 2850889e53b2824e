#include "emit/StageBody.h"
#include "emit/Declarations.h"
#include "emit/SharedMemory.h"
#include "emit/StageValues.h"
#include "emit/mappings/MappingPrinter.h"
#include "program/frame/History.h"
#include "program/stages/Tidying.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

namespace {

std::string withoutUnrolling(llvm::StringRef Lead) {
  static const llvm::Regex Pragma("[ \t]*#[ \t]*pragma[ \t]+unroll[^\n]*\n");
  return Pragma.sub("", Lead);
}

class Printer : public BodyPrinter {
public:
  Printer(const StageSite &Site, Writer &Out)
      : Site(Site), Kernel(Site.kernel()), Variant(Site.Variant), Out(Out),
        Values(Kernel, Variant, Site.Names, Taken, Out) {}

  void printRoot(const Node &Root) {
    RootId = Root.Id;
    bool Counts = false;
    forEachNode(Root, [&](const Node &Part) {
      Counts |= Part.Part == Role::Countdown;
    });
    if (Counts)
      Out.line("unsigned " + localName(Kernel, "iterations") + " = 0;");
    Values.begin(Root);
    printStatements(Root, {RootId});
  }

  void printChildren(const Node &Block) override { printStatements(Block, {}); }

  void printReplacing(const Node &Code,
                      std::vector<Replacement> Parts) override {
    std::string Text = Code.Source->Text;
    std::ranges::sort(Parts, std::greater(), &Replacement::Offset);
    for (const Replacement &Part : Parts)
      Text.replace(Part.Offset, Part.Length,
                   Out.userPiece(Part.Text, Piece::Result));
    Out.userText(Out.userPiece(Text, Piece::Whole, Code.Source->From),
                 Code.Source->Where.Column);
    Out.append(Code.Source->Trail);
  }

  std::string nameFor(const std::string &Wish, size_t Key) override {
    auto [Entry, IsNew] = Names.try_emplace({Wish, Key});
    if (IsNew)
      Entry->second = freshName(Kernel, Wish, Taken);
    return Entry->second;
  }

private:
  /// The statements whose end follows at once: a jump to them needs no text.
  using Ends = std::set<StatementId>;

  /// A stage may hold a statement twice, or two callees' labels of one name.
  std::string withOwnLabels(const Statement &Source) {
    std::string Text = Source.Text;
    std::map<std::string, std::string> Renamed;
    for (auto [Offset, Length] : llvm::reverse(Source.LabelUses)) {
      auto [Entry, IsNew] = Renamed.try_emplace(Text.substr(Offset, Length));
      if (IsNew)
        Entry->second = Taken.insert(Entry->first).second
                            ? Entry->first
                            : freshName(Kernel, Entry->first, Taken);
      Text.replace(Offset, Length, Entry->second);
    }
    return Text;
  }

  std::string textOf(const Node &Code) {
    const Statement &Source = *Code.Source;
    std::string Text = withResults(Code);
    if (Text.empty())
      return Text;
    size_t Length = Text.size() - Source.PrefixLength - Source.SuffixLength;
    return Text.replace(Source.PrefixLength, Length,
                        Out.userPiece(Text.substr(Source.PrefixLength, Length),
                                      Piece::Whole, Source.From));
  }

  HeaderParts headerPartsOf(const Statement &Loop) const {
    HeaderParts Own = Loop.Resumed.value_or(HeaderParts());
    if (!Own.Test.empty())
      Own.Test = Out.userPiece(Own.Test, Piece::Test, Loop.From);
    if (!Own.Step.empty())
      Own.Step = Out.userPiece(Own.Step, Piece::Step, Loop.From);
    return Own;
  }

  std::string withResults(const Node &Code) {
    std::string Text = withOwnLabels(*Code.Source);
    std::vector<const Call *> Calls;
    for (CallId Id : Code.Expanded)
      Calls.push_back(&Kernel.Calls[Id]);
    if (Calls.empty() && Code.Own)
      for (CallId Id : Code.Own->Calls)
        if (const Call &Site = Kernel.Calls[Id]; Variant.Outlined.contains(Id))
          return Text.insert(Site.TextOffset + Site.TextLength, "; })")
              .insert(Site.TextOffset, inRuntime("outOfLine([&] { return "));
    std::ranges::sort(Calls, std::greater(), &Call::TextOffset);
    for (const Call *Site : Calls) {
      if (llvm::StringRef(Text).rtrim("; \n").size() == Site->TextLength &&
          Text.ends_with(';'))
        return "";
      Text.replace(
          Site->TextOffset, Site->TextLength,
          Out.userPiece(Site->Result == None ? "(void)0" : Site->ResultText,
                        Piece::Result));
    }
    return Text;
  }

  /// The original text of a `break` is wrong once its switch is a plain block.
  bool canCopy(const Node &Whole) const {
    if (Whole.isIndivisible())
      return true;
    bool IsIntact =
        Whole.Source && !Whole.Source->Text.empty() && !Whole.IsRearranged;
    if (IsIntact)
      forEachNode(Whole, [&](const Node &Part) {
        IsIntact &= Part.Kind != Shape::Jump || !Labels.contains(Part.Target);
      });
    return IsIntact;
  }

  bool printsNothing(const Node &Next, const Ends &After) const {
    if (Next.Kind == Shape::Jump)
      return After.contains(Next.Target) && !Next.continues();
    return Next.Kind == Shape::Block && !Next.isIndivisible() &&
           Next.Part != Role::OfMapping &&
           llvm::all_of(Next.Children, [&](const Node &Part) {
             return printsNothing(Part, After);
           });
  }

  void printJump(const Node &Jump) {
    auto Block = Labels.find(Jump.Target);
    if (Jump.Target == RootId) {
      Out.line("return;");
    } else if (Block == Labels.end()) {
      Out.line(Jump.continues() ? "continue;" : "break;");
    } else {
      Label &Exit = Block->second;
      if (!Exit.IsUsed)
        Exit = {freshName(Kernel, Exit.Name, Taken), true};
      Out.line("goto " + Exit.Name + ";");
    }
  }

  /// Prints " {", the block's statements, and "}" on a line of its own.
  void printBraced(const Node &Block, const Ends &After) {
    Out.append(" {");
    printInside(Block, After);
  }

  void printInside(const Node &Block, const Ends &After) {
    Out.indent();
    printStatements(Block, After);
    Out.close();
  }

  void printBlock(const Node &Block, Ends After) {
    if (!Block.IsScope || program::needsNoBraces(Kernel, Block))
      return printStatements(Block, After);
    bool IsCall = Block.Part == Role::Expansion;
    std::string Callee = IsCall ? Kernel.Calls[Block.Tag].Callee : "";
    constexpr const char *Remains[] = {"switch", "loop", "iteration"};
    Labels[Block.Id] = {(!IsCall                          ? Remains[Block.Tag]
                         : Callee.starts_with("operator") ? "operator"
                                                          : Callee) +
                        std::string("_done")};
    After.insert(Block.Id);
    Out.line(IsCall ? "{ // " + Callee : "{");
    printInside(Block, After);
    if (const Label &Exit = Labels[Block.Id]; Exit.IsUsed)
      Out.line(Exit.Name + ":;");
    Labels.erase(Block.Id);
  }

  /// A class or an enumeration may give `!` another meaning.
  std::string testOf(const Node &Test) {
    return llvm::StringRef(textOf(Test)).trim(" \t").str();
  }

  std::string negationOf(const Node &Test) {
    std::string Text = testOf(Test);
    const Expression &Code = Test.Source->Code;
    for (VariableId Id : Test.Mentions) {
      const Variable &Named = Kernel.Variables[Id];
      if (Text == Named.Name && Named.Type == "bool")
        return "!" + Text;
      if (Text == "!" + Named.Name && Code.IsOperator)
        return Named.Name;
    }
    if (Code.IsOperator && llvm::is_contained({"==", "!=", "<", "<=", ">",
                                               ">=", "&&", "||", "!", "null"},
                                              llvm::StringRef(Code.Text)))
      return "!(" + Text + ")";
    return llvm::is_contained(Text, ',') ? "!bool((" + Text + "))"
                                         : "!bool(" + Text + ")";
  }

  /// One of the user's, which is printed as it was written.
  static bool isOneStatement(const Node &Branch) {
    if (Branch.Children.size() != 1)
      return false;
    const Node &Only = Branch.Children.front();
    return Only.Kind == Shape::Code && Only.Part == Role::Original &&
           Only.Source && Only.Source->Text.ends_with(';') &&
           Only.Source->PrefixLength == 0 && !Only.isIndivisible() &&
           !Only.Commented && Only.Expanded.empty() && Only.Declares.empty();
  }

  void printUnbraced(const Node &Branch) {
    Out.indent();
    printStatements(Branch, {});
    Out.indent(-1);
  }

  void printIf(const Node &If, const Ends &After) {
    // The branch itself stays, as products are not fused across it.
    // Verification compares the condition as the user wrote it.
    if (If.Part != Role::Countdown && !Out.marksOrigins() &&
        printsNothing(If.Children[1], After) &&
        !printsNothing(If.Children[2], After)) {
      Out.userText("if (" + negationOf(If.Children[0]) + ")",
                   If.Source->Where.Column);
      return printBraced(If.Children[2], After);
    }
    if (If.Part == Role::Countdown)
      Out.line("if (" + localName(Kernel, "iterations") +
               "++ >= " + llvm::Twine(If.Children[0].Tag) + ")");
    else
      Out.userText("if (" + testOf(If.Children[0]) + ")",
                   If.Source->Where.Column);
    const Node &Then = If.Children[1];
    bool HasElse = !printsNothing(If.Children[2], After);
    if (!HasElse && Then.Children.size() == 1 &&
        Then.Children[0].Kind == Shape::Jump) {
      Out.indent();
      printJump(Then.Children[0]);
      return Out.indent(-1);
    }
    if (If.Source && !If.Source->Text.empty() &&
        !llvm::is_contained(If.Source->Text, '{') && isOneStatement(Then) &&
        (!HasElse || isOneStatement(If.Children[2]))) {
      printUnbraced(Then);
      if (HasElse) {
        Out.line("else");
        printUnbraced(If.Children[2]);
      }
      return;
    }
    printBraced(Then, After);
    if (HasElse) {
      Out.append(" else");
      printBraced(If.Children[2], After);
    }
  }

  void noteShortCases(const Statement &Body) {
    auto IsLabel = [](const Statement &Part) {
      return Part.Kind == Shape::Label;
    };
    for (llvm::ArrayRef<Statement> Rest = Body.Children; !Rest.empty();) {
      const Statement &First = Rest.consume_front();
      llvm::ArrayRef<Statement> Arm = Rest.take_until(IsLabel);
      if (IsLabel(First) && !Arm.empty() &&
          Arm.back().Where.Line == First.Where.Line)
        ShortCases[&First] = Arm.size();
    }
  }

  void printStructure(const Node &Next, const Ends &After) {
    if (Next.Kind == Shape::Block)
      return printBlock(Next, After);
    if (Next.Kind == Shape::If)
      return printIf(Next, After);
    if (Next.Kind == Shape::Jump)
      return printJump(Next);
    const Statement &Source = *Next.Source;
    if (Next.Kind == Shape::Switch) {
      Out.userText("switch (" + textOf(Next.Children[0]) + ")",
                   Source.Where.Column);
      noteShortCases(Source.Children[1]);
      return printBraced(Next.Children[1], {});
    }
    std::string Written =
        Out.userPiece(Source.Header, Piece::Header, Source.From);
    std::string Header = Source.TestsLast ? "do" : Written;
    HeaderParts Own = headerPartsOf(Source);
    if (Next.Part == Role::Continuation)
      Header =
          Own.Step.empty() && !Own.Test.empty()
              ? "while (" + Own.Test + ")"
              : "for (" + Own.Step + "; " + Own.Test + "; " + Own.Step + ")";
    Out.userText(Header, Source.Where.Column);
    if (const Node *Countdown = mergeableCountdown(Next))
      return printSlice(Next, Own, *Countdown);
    printBraced(Next.Children[2], {});
    if (Next.testsLast())
      Out.append(" " + Written);
  }

  /// That at the top of an innermost sliced loop whose test may run twice.
  static const Node *mergeableCountdown(const Node &Loop) {
    llvm::ArrayRef<Node> Body = llvm::ArrayRef(Loop.Children[2].Children)
                                    .drop_while([](const Node &Part) {
                                      return Part.Part == Role::ConstantBarrier;
                                    });
    const Effects &Test = *Loop.Children[1].Own;
    return !Body.empty() && Body.front().Part == Role::Countdown &&
                   llvm::none_of(Body.drop_front(), holdsCut) &&
                   !Loop.testsLast() && !Test.isObservable() &&
                   Test.Writes.empty()
               ? &Body.front()
               : nullptr;
  }

  /// A second way out of a tight loop costs a third of its speed, as the
  /// compiler then unrolls nothing. So the count joins the loop's own test.
  void printSlice(const Node &Loop, const HeaderParts &Own,
                  const Node &Countdown) {
    std::string Counter = localName(Kernel, "iterations");
    std::string HasTime =
        Counter + " < " + std::to_string(Countdown.Children[0].Tag);
    std::string GoesOn =
        "bool((" + (Own.Test.empty() ? "true" : Own.Test) + "))";
    Node Body = Loop.Children[2];
    llvm::erase_if(Body.Children, [](const Node &Part) {
      return Part.Part == Role::Countdown;
    });
    Out.append(" {");
    Out.indent();
    Out.line("// With & the loop has one exit, so the compiler can unroll it.");
    if (std::optional<llvm::StringRef> Count = unrollPragmaOf(*Loop.Source))
      Out.directive(llvm::StringRef("#pragma unroll " + Count->str()).rtrim());
    Out.verbatim("for (; " + GoesOn + " & (" + HasTime + "); ++" + Counter +
                 (Own.Step.empty() ? "" : ", " + Own.Step) + ")");
    printBraced(Body, {});
    Out.verbatim("if (" + HasTime + " || !" + GoesOn + ")");
    Out.line("  break;");
    printStatements(Countdown.Children[1], {});
    Out.close();
  }

  /// Empty unless a mapping takes the threads over at that cut.
  std::string handOverAt(unsigned Number) const {
    auto Cut = Variant.RegroupedCuts.find(Number);
    return Cut == Variant.RegroupedCuts.end()
               ? ""
               : printerOf(Cut->second).handOver(Site, Number);
  }

  void printCut(unsigned Number) {
    if (notesSuspension(Site))
      Out.line(localName(Kernel, "suspends") + " = true;");
    if (std::string Call = handOverAt(Number); !Call.empty())
      return Out.line(Call + ";");
    if (!Variant.RecordedCuts.contains(Number))
      return;
    Values.printRecord(Number);
    if (llvm::any_of(Variant.Stages, [&](const program::Stage &Part) {
          return Part.Number == Number &&
                 llvm::any_of(Part.Within, [&](unsigned Index) {
                   return Variant.Loops[Index].Waits;
                 });
        }))
      Out.line("*" + localName(Kernel, "batch") + ".waiting = 1;");
  }

  void printStatement(const Node &Next, llvm::ArrayRef<Node> Following,
                      const Ends &After) {
    if (Next.Part == Role::OfMapping)
      return printerOf(Site.Stage.Mapping).printStep(Site, Next, *this, Out);
    if (Next.Part == Role::Carry)
      return Values.printCarry(Next);
    if (Next.Part == Role::ConstantBarrier)
      return Values.printConcealment(Next.Tag);
    if (Next.Part == Role::Cut)
      return printCut(Next.Tag);
    if (Next.Part == Role::Declaration) {
      for (VariableId Id : Next.Declares)
        Values.printDeclaration(Id, Following);
      return;
    }
    if (Next.Kind != Shape::Code && Next.Kind != Shape::Label && !canCopy(Next))
      return printStructure(Next, After);
    std::string Text = textOf(Next);
    Text = relocatedDeclaration(Kernel, Variant, Site.Names, Next, Text)
               .value_or(Text);
    if (Text.empty())
      return;
    // A label needs a statement after it.
    if (Next.Kind == Shape::Label)
      Out.label(Text + (Following.empty() ? ";" : ""));
    else
      Out.userText(Text, Next.Source->Where.Column);
    Out.append(Next.Source->Trail);
    for (VariableId Id : program::declaredBy(Next))
      Values.printAlias(Id);
  }

  void printStatements(const Node &Block, const Ends &After) {
    llvm::ArrayRef<Node> Rest = Block.Children;
    while (!Rest.empty() && printsNothing(Rest.back(), After))
      Rest = Rest.drop_back();
    while (!Rest.empty()) {
      size_t Length = 1 + Rest.drop_front()
                              .take_until([](const Node &Part) {
                                return Part.Kind == Shape::Label;
                              })
                              .size();
      printArm(Rest, Length, After);
      Rest = Rest.drop_front(Length);
    }
  }

  /// The first \p Length of \p Rest, of which only the first may be a label.
  void printArm(llvm::ArrayRef<Node> Rest, size_t Length, const Ends &After) {
    auto Short = ShortCases.find(Rest.front().Source);
    std::optional<size_t> Start;
    for (size_t Later = Rest.size() - Length; Rest.size() > Later;) {
      const Node &Next = Rest.consume_front();
      if (Next.Part == Role::Cut && !handOverAt(Next.Tag).empty() &&
          !Rest.empty() && Rest.front().Kind == Shape::Jump &&
          Rest.front().Target == RootId) {
        Out.line("return " + handOverAt(Next.Tag) + ";");
        Rest = Rest.drop_front();
        continue;
      }
      const Statement *Commented =
          Next.Commented || Next.Part == Role::OfMapping ? Next.Commented
                                                         : Next.Source;
      bool IsUnrolled =
          Next.Kind == Shape::Loop && Variant.Edited.Unrolled.contains(Next.Id);
      if (Commented && Next.Part != Role::Expansion)
        Out.lead(Next.IsRolled || IsUnrolled ? withoutUnrolling(Commented->Lead)
                                             : Commented->Lead);
      if (Next.IsRolled)
        Out.directive("#pragma unroll 1");
      if (IsUnrolled)
        Out.directive("#pragma unroll");
      else if (Next.Unrolling != 0)
        Out.directive("#pragma unroll " + std::to_string(Next.Unrolling));
      if (Next.Source)
        Out.locate(Next.Source->Where);
      if (Next.Kind == Shape::Label)
        Start = Out.text().size();
      printStatement(Next, Rest, Rest.empty() ? After : Ends());
    }
    if (Start && Short != ShortCases.end())
      Out.joinStatements(*Start, Short->second);
  }

  struct Label {
    std::string Name;
    bool IsUsed = false;
  };

  const StageSite &Site;
  const model::Kernel &Kernel;
  const program::Variant &Variant;
  Writer &Out;
  StatementId RootId = None;
  std::set<std::string> Taken;
  std::map<std::pair<std::string, size_t>, std::string> Names;
  StageValues Values;
  /// Of the blocks being printed, which only a goto can leave.
  std::map<StatementId, Label> Labels;
  /// The labels whose arms the user wrote on their lines, with the number of
  /// statements.
  std::map<const Statement *, size_t> ShortCases;
};

} // namespace

void printStageBody(const StageSite &Site, Writer &Out) {
  Printer(Site, Out).printRoot(Site.Stage.Body);
}

} // namespace ksplit::emit
