#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace ksplit::frontend {
using namespace clang;

std::string elementName(StringRef Pack, unsigned Index) {
  return (Pack + "_" + Twine(Index)).str();
}

std::string elementName(const ParmVarDecl *Parameter) {
  unsigned Index = 0;
  if (const auto *Owner = dyn_cast<FunctionDecl>(Parameter->getDeclContext()))
    for (const ParmVarDecl *Other : Owner->parameters().take_until(
             [&](const ParmVarDecl *Next) { return Next == Parameter; }))
      Index += Other->getIdentifier() == Parameter->getIdentifier();
  return elementName(Parameter->getName(), Index);
}

static void refusePack(Activation &Current, SourceLocation At, const Twine &Why,
                       const Twine &Remedy) {
  Current.refuseText(problemAt(
      Current.Text, At, Current.Caller ? Problem::Callee : Problem::Template,
      "the packs of '" + Current.Function->getNameAsString() +
          "' cannot be written out: " + Why,
      Remedy));
}

void checkElementName(Activation &Current, const std::string &Name) {
  if (Current.Model.Identifiers->contains(model::hashOfName(Name)))
    refusePack(Current, Current.Function->getLocation(),
               "the name '" + Name + "' is taken", "rename the pack");
}

void nameParameterPacks(Activation &Current) {
  const FunctionDecl *Pattern =
      Current.Function->getTemplateInstantiationPattern();
  if (!Pattern)
    return;
  for (const ParmVarDecl *Pack : Pattern->parameters()) {
    if (!Pack->isParameterPack() || !Pack->getIdentifier())
      continue;
    std::vector<std::string> &Elements = Current.Packs[Pack->getName().str()];
    for (const ParmVarDecl *Parameter : Current.Function->parameters())
      if (Parameter->getIdentifier() == Pack->getIdentifier())
        checkElementName(Current,
                         Elements.emplace_back(elementName(Parameter)));
  }
}

std::string nameInPack(const Activation &Current,
                       const ParmVarDecl *Parameter) {
  return Current.Packs.contains(Parameter->getName()) ? elementName(Parameter)
                                                      : "";
}

std::string elementValue(const Activation &Current,
                         const TemplateArgument &Value) {
  std::string Text = Current.Names.print(Value);
  return llvm::isAlnum(Text.front()) ? Text : "(" + Text + ")";
}

namespace {

/// Reads the template itself, as its instance shows no expansion.
class PackExpander : public DynamicRecursiveASTVisitor {
public:
  explicit PackExpander(Activation &Current)
      : Current(Current), Text(Current.Text),
        Body(Text.outerSpan(Current.Function->getBody()->getSourceRange())) {}

  void run() {
    TraverseStmt(
        Current.Function->getTemplateInstantiationPattern()->getBody());
    // Inner ones first, as their text is a part of the outer ones'.
    std::ranges::sort(Found, {}, [](const Written &Each) {
      return Each.Whole.End - Each.Whole.Begin;
    });
    for (const Written &Each : Found)
      expand(Each);
    for (const SourceText::Token *Use : usesIn(Body))
      refusePack(Current, Text.locationOf(Body.File, Use->Begin),
                 "a macro or a lambda's capture expands '" +
                     Use->Name->getName() + "'",
                 "expand it in a call or a fold");
  }

  bool VisitPackExpansionExpr(PackExpansionExpr *List) override {
    return add(List->getSourceRange(), List->getPattern()->getSourceRange());
  }
  bool VisitPackExpansionTypeLoc(PackExpansionTypeLoc List) override {
    return add(List.getSourceRange(), List.getPatternLoc().getSourceRange());
  }
  bool VisitCXXFoldExpr(CXXFoldExpr *Fold) override {
    return add(Fold->getSourceRange(), Fold->getPattern()->getSourceRange(),
               Fold);
  }
  bool VisitSizeOfPackExpr(SizeOfPackExpr *Count) override {
    Span Whole = Text.exactSpan(Count->getSourceRange());
    auto Pack = Current.Packs.find(Count->getPack()->getName());
    if (Whole && Pack != Current.Packs.end())
      replace(Whole, "((size_t)" + std::to_string(Pack->second.size()) + ")");
    return true;
  }

private:
  struct Written {
    Span Whole;
    Span Pattern;
    const CXXFoldExpr *Fold;
  };

  bool add(SourceRange WholeRange, SourceRange PatternRange,
           const CXXFoldExpr *Fold = nullptr) {
    Span Whole = Text.exactSpan(WholeRange);
    Span Pattern = Text.exactSpan(PatternRange);
    if (!Whole || !Body.contains(Whole) || !Whole.contains(Pattern))
      return true;
    // A type's range leaves out its first qualifier.
    if (ArrayRef<SourceText::Token> Before =
            Text.tokens({Body.File, Body.Begin, Whole.Begin});
        !Fold && Before.back().Name &&
        Before.back().Name->getTokenID() == tok::kw_const)
      Whole.Begin = Pattern.Begin = Before.back().Begin;
    Found.push_back({Whole, Pattern, Fold});
    return true;
  }

  void replace(Span Old, std::string New) {
    Current.Changes[Old.Begin] = {Old.End - Old.Begin, std::move(New)};
    Replaced.push_back(Old);
  }

  bool isReplaced(const SourceText::Token &Lexeme) const {
    return llvm::any_of(Replaced, [&](Span Old) {
      return Old.contains({Body.File, Lexeme.Begin, Lexeme.End});
    });
  }

  /// The names of packs that are not expanded yet.
  std::vector<const SourceText::Token *> usesIn(Span Part) {
    std::vector<const SourceText::Token *> Uses;
    tok::TokenKind Previous = tok::unknown;
    for (const SourceText::Token &Lexeme : Text.tokens(Part)) {
      if (Lexeme.Name && Current.Packs.contains(Lexeme.Name->getName()) &&
          !llvm::is_contained({tok::period, tok::arrow, tok::coloncolon},
                              Previous) &&
          !isReplaced(Lexeme))
        Uses.push_back(&Lexeme);
      Previous = Lexeme.Kind;
    }
    return Uses;
  }

  /// An empty list takes a comma with it.
  Span withComma(Span List) {
    const SourceText::Token &Before =
        Text.tokens({Body.File, Body.Begin, List.Begin}).back();
    const SourceText::Token &After =
        Text.tokens({Body.File, List.End, Body.End}).front();
    if (Before.Kind == tok::comma && !isReplaced(Before))
      List.Begin = Before.Begin;
    else if (After.Kind == tok::comma && !isReplaced(After))
      List.End = After.End;
    return List;
  }

  std::string fold(const CXXFoldExpr *Fold, std::vector<std::string> Operands) {
    if (const Expr *Start = Fold->getInit())
      Operands.insert(
          Fold->isLeftFold() ? Operands.begin() : Operands.end(),
          Text.text(Text.outerSpan(Start->getSourceRange()), Current.Changes));
    BinaryOperatorKind Kind = Fold->getOperator();
    if (Operands.empty())
      return Kind == BO_Comma ? "void()" : Kind == BO_LAnd ? "true" : "false";
    if (Operands.size() == 1)
      return "(" + Operands.front() + ")";
    std::string Between = (Kind == BO_Comma ? "" : " ") +
                          BinaryOperator::getOpcodeStr(Kind).str() + " ";
    if (Fold->isRightFold())
      std::ranges::reverse(Operands);
    std::string Folded = Operands.front();
    for (const std::string &Next : llvm::drop_begin(Operands))
      Folded = "(" +
               (Fold->isLeftFold() ? Folded + Between + Next
                                   : Next + Between + Folded) +
               ")";
    return Folded;
  }

  void expand(const Written &Each) {
    std::vector<const SourceText::Token *> Uses = usesIn(Each.Pattern);
    // The pack is a lambda's own.
    if (Uses.empty())
      return;
    auto ElementsOf =
        [&](const SourceText::Token *Use) -> ArrayRef<std::string> {
      return Current.Packs.find(Use->Name->getName())->second;
    };
    size_t Length = ElementsOf(Uses.front()).size();
    if (llvm::any_of(Uses, [&](const auto *Use) {
          return ElementsOf(Use).size() != Length;
        }))
      return;
    PackExpansion Expanded{Each.Whole, Each.Pattern, {}, Each.Fold != nullptr};
    std::vector<std::string> Texts;
    for (size_t Index = 0; Index < Length; ++Index) {
      Edits &Own = Expanded.Elements.emplace_back(
          Current.Changes.lower_bound(Each.Pattern.Begin),
          Current.Changes.lower_bound(Each.Pattern.End));
      for (const SourceText::Token *Use : Uses)
        Own[Use->Begin] = {Use->End - Use->Begin, ElementsOf(Use)[Index]};
      Texts.push_back(Text.text(Each.Pattern, Own));
    }
    if (Each.Fold)
      replace(Each.Whole, fold(Each.Fold, std::move(Texts)));
    else
      replace(Texts.empty() ? withComma(Each.Whole) : Each.Whole,
              llvm::join(Texts, ", "));
    Current.Expansions.push_back(std::move(Expanded));
  }

  Activation &Current;
  SourceText &Text;
  Span Body;
  std::vector<Written> Found;
  std::vector<Span> Replaced;
};

bool overlap(Span Left, Span Right) {
  return Left.File == Right.File && Left.Begin < Right.End &&
         Right.Begin < Left.End;
}

} // namespace

void expandPacks(Activation &Current) {
  if (Current.HasText && !Current.Packs.empty())
    PackExpander(Current).run();
}

Span withExpansions(const Activation &Current, Span Text) {
  for (const PackExpansion &Each : Current.Expansions)
    if (!Each.IsEntered && overlap(Each.Whole, Text))
      Text = {Text.File, std::min(Text.Begin, Each.Whole.Begin),
              std::max(Text.End, Each.Whole.End)};
  return Text;
}

bool isPartOfExpansion(const Activation &Current, Span Text) {
  return !Text.contains(withExpansions(Current, Text));
}

bool holdsExpansion(const Activation &Current, Span Text) {
  return llvm::any_of(Current.Expansions, [&](const PackExpansion &Each) {
    return overlap(Each.Whole, Text);
  });
}

PackExpansion *listRepeating(Activation &Current, Span Pattern) {
  for (PackExpansion &Each : Current.Expansions)
    if (!Each.IsFold && !Each.IsEntered && Each.Pattern.contains(Pattern) &&
        Pattern.contains(Each.Pattern))
      return &Each;
  return nullptr;
}

std::vector<const Expr *> operandsOfFold(const Expr *Source,
                                         const SourceManager &Sources) {
  const auto *Comma = dyn_cast<BinaryOperator>(Source->IgnoreImplicit());
  // The operators of a fold all stand at its dots.
  if (!Comma || !Comma->isCommaOp() ||
      *Sources.getCharacterData(Comma->getOperatorLoc()) != '.')
    return {Source};
  std::vector<const Expr *> Operands = operandsOfFold(Comma->getLHS(), Sources);
  llvm::append_range(Operands, operandsOfFold(Comma->getRHS(), Sources));
  return Operands;
}

/// A temporary lasts to the end of the fold, and a later operand may use it.
static bool isLastingTemporary(const Stmt *Node) {
  if (!isa<MaterializeTemporaryExpr, CXXBindTemporaryExpr>(Node))
    return false;
  QualType Type = cast<Expr>(Node)->getType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return !Class || !Class->isEmpty() || destructionMatters(Type);
}

std::optional<Statement> lowerFold(Activation &Current, const Expr *Source,
                                   Span Whole) {
  if (!Whole || Current.Expansions.empty())
    return std::nullopt;
  std::vector<const Expr *> Operands =
      operandsOfFold(Source, Current.Text.sources());
  auto Fold = llvm::find_if(Current.Expansions, [&](const PackExpansion &Each) {
    return Each.IsFold && Each.Elements.size() == Operands.size() &&
           llvm::all_of(Operands, [&](const Expr *Operand) {
             Span Written = Current.Text.exactSpan(Operand->getSourceRange());
             return Each.Pattern.contains(Written) &&
                    Written.contains(Each.Pattern);
           });
  });
  if (Fold == Current.Expansions.end() || anyBelow(Source, isLastingTemporary))
    return std::nullopt;
  SourceLocation At = Current.Text.locationOf(Whole.File, Whole.Begin);
  Statement Group = startStatement(Current, model::Shape::Block, At, Whole);
  Group.IsScope = false;
  for (auto [Index, Operand] : llvm::enumerate(Operands)) {
    WithinElement Enter(Current, *Fold, Index);
    Group.Children.push_back(lowerCode(
        Current, At, Fold->Pattern,
        [&] { return lowerEffects(Current, Operand); }, "", ";"));
  }
  return Group;
}

WithinElement::WithinElement(Activation &Current, PackExpansion &Entered,
                             unsigned Index)
    : Changes(Current.Changes),
      Element(Current.Element,
              Current.Element.value_or(0) * Entered.Elements.size() + Index),
      IsEntered(Entered.IsEntered, true) {
  Current.Changes.erase(Entered.Whole.Begin);
  for (const auto &[Offset, Change] : Entered.Elements[Index])
    Current.Changes[Offset] = Change;
}

} // namespace ksplit::frontend
