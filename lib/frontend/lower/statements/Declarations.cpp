#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/state/VariableTable.h"
#include "frontend/lower/statements/StatementText.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Storage;

static bool isAllZero(const Expr *Value, const ASTContext &Context) {
  if (const auto *List = dyn_cast<InitListExpr>(Value))
    return llvm::all_of(List->inits(), [&](const Expr *Element) {
      return isAllZero(Element, Context);
    });
  if (const auto *Letters = dyn_cast<StringLiteral>(Value))
    return Letters->getLength() == 0;
  Expr::EvalResult Folded;
  return isa<ImplicitValueInitExpr>(Value) ||
         (!Value->isValueDependent() &&
          Value->EvaluateAsRValue(Folded, Context) && !Folded.HasSideEffects &&
          (Folded.Val.isInt() ? Folded.Val.getInt().isZero()
           : Folded.Val.isLValue()
               ? Folded.Val.isNullPointer()
               : Folded.Val.isFloat() && Folded.Val.getFloat().isPosZero()));
}

static model::Initial initialValueOf(const VarDecl *Variable) {
  const Expr *Value = Variable->getInit();
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Value);
  if (!Value || (Construction && Construction->getNumArgs() == 0 &&
                 Construction->getConstructor()->isTrivial() &&
                 !Construction->requiresZeroInitialization()))
    return model::Initial::Undefined;
  return Variable->getType()->getBaseElementTypeUnsafe()->isScalarType() &&
                 isAllZero(Value, Variable->getASTContext())
             ? model::Initial::Zero
             : model::Initial::Other;
}

Expression lowerDefinition(Activation &Current, VariableId Variable,
                           QualType Type, const Expr *Initializer) {
  Expression Start = make(Operation::Declare);
  Start.Id = Variable;
  if (!Initializer)
    return Start;
  return makeOf(
      Operation::Sequence, 0, std::move(Start),
      lowerInitializer(Current, addressOf(Variable), Type, Initializer));
}

/// A declaration of anything but a variable.
static Statement lowerNames(Activation &Current, const Decl *Declared) {
  Statement Lowered =
      startStatement(Current, model::Shape::Code, Declared->getBeginLoc(), {});
  auto Add = [&](const Decl *Item) {
    const auto *Declaration = dyn_cast<NamedDecl>(Item);
    if (Declaration && Declaration->getIdentifier())
      Lowered.Declares.push_back(Current.addName(Declaration->getName()));
  };
  Add(Declared);
  Lowered.IsAlwaysKept =
      isa<TagDecl>(Declared) ||
      (Lowered.Declares.empty() && !isa<StaticAssertDecl>(Declared));
  if (const auto *Values = dyn_cast<EnumDecl>(Declared);
      Values && !Values->isScoped())
    llvm::for_each(Values->enumerators(), Add);
  if (const auto *Class = dyn_cast<RecordDecl>(Declared);
      Class && Class->isAnonymousStructOrUnion())
    llvm::for_each(Class->fields(), Add);
  if (const auto *Using = dyn_cast<UsingEnumDecl>(Declared))
    llvm::for_each(Using->shadows(), Add);
  return Lowered;
}

Statement lowerDeclaration(Activation &Current, const Decl *Declared,
                           StringRef Name) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (!Variable)
    return lowerNames(Current, Declared);

  Statement Lowered =
      startStatement(Current, model::Shape::Code, Declared->getBeginLoc(), {});
  QualType Type = Variable->getType();
  const Expr *Initializer = Variable->getInit();
  if (Variable->isInvalidDecl() || Type->isVariablyModifiedType() ||
      Variable->hasAttr<CleanupAttr>()) {
    Lowered.Code =
        refuseUnsupported(Current, Variable->getLocation(), "this declaration");
    return Lowered;
  }
  bool IsObject = Variable->hasLocalStorage() && !isConstant(Variable);
  if (const Expr *Temporary = boundTemporary(Type, Initializer)) {
    Type = Type.getNonReferenceType();
    Initializer = Temporary;
  }
  if (Name.empty())
    Name = Variable->getName();
  VariableId Id = IsObject
                      ? Current.addVariable(Type, Name, Storage::Local,
                                            Variable->getLocation())
                      : Current.Shared.Variables.addGlobal(Current, Variable);
  if (Current.Model.Variables[Id].Kind == Storage::Global &&
      Variable->isStaticLocal())
    Current.refuseText(
        problemAt(Current.Text, Variable->getLocation(), Problem::StaticLocal,
                  "each stage would have its own copy of the static "
                  "variable '" +
                      Variable->getName() + "'",
                  "declare it __device__ at namespace scope"));
  Current.Model.Variables[Id].ExtraAlignment = Variable->getMaxAlignment() / 8;
  Current.Locals[Variable] = Id;
  Current.Scopes.back()[Name.str()] = Id;
  Lowered.Declares.push_back(Id);
  if (IsObject) {
    Current.Model.Variables[Id].Starts = initialValueOf(Variable);
    Current.Model.Variables[Id].IsOnlySubscripted =
        Variable->getType()->isArrayType() &&
        isOnlySubscripted(Variable, Current.Function->getBody());
    // The result of an expanded call is a variable, and no longer a value.
    const AutoType *Deduced = Variable->getType()->getContainedAutoType();
    llvm::SaveAndRestore Enter(
        Current.Within.Trap,
        Deduced &&
                (Deduced->isDecltypeAuto() ||
                 Variable->getType()->isRValueReferenceType()) &&
                Current.isNamedByDecltype(Variable)
            ? "what a decltype takes its type from"
            : Current.Within.Trap);
    Lowered.Code = lowerDefinition(Current, Id, Type, Initializer);
  } else if (Current.HasText &&
             Current.Model.Variables[Id].Kind == Storage::Shared) {
    Current.Model.Variables[Id].NeedsItsDeclaration =
        isNamedWithoutReference(Variable, Current.Function->getBody());
  }
  Current.noteDecltype(Variable, Id);

  if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (const BindingDecl *Part : Parts->bindings()) {
      Current.Scopes.back()[Part->getNameAsString()] = Id;
      if (const VarDecl *Holder = Part->getHoldingVar()) {
        Statement Holding = lowerDeclaration(Current, Holder);
        Lowered.Code = makeOf(Operation::Sequence, 0, std::move(Lowered.Code),
                              std::move(Holding.Code));
        for (VariableId Hidden : Holding.Declares)
          Current.Model.Variables[Hidden].Name =
              Current.Model.Variables[Hidden].Declarator = "";
        Current.Scopes.back()[Part->getNameAsString()] = Id;
      }
    }
  return Lowered;
}

Statement lowerDeclarations(Activation &Current, const DeclStmt *Declarations,
                            Span Source) {
  auto LowerAll = [&](ArrayRef<const Decl *> Declared, Span Written,
                      StringRef Prefix, StringRef Suffix) {
    std::vector<VariableId> Declares;
    bool IsAlwaysKept = false;
    Statement Lowered = lowerCode(
        Current, Declared.front()->getBeginLoc(), Written,
        [&] {
          Expression Sequence = make(Operation::Sequence);
          for (const Decl *Item : Declared) {
            // A later initializer may use an earlier variable.
            llvm::SaveAndRestore Enter(Current.Within.Trap,
                                       Declares.empty()
                                           ? Current.Within.Trap
                                           : "in a list of declarations");
            Statement Part = lowerDeclaration(Current, Item);
            llvm::append_range(Declares, Part.Declares);
            IsAlwaysKept |= Part.IsAlwaysKept;
            Sequence.Operands.push_back(std::move(Part.Code));
          }
          return Sequence.Operands.size() == 1
                     ? std::move(Sequence.Operands.front())
                     : Sequence;
        },
        Prefix, Suffix);
    Lowered.Declares = std::move(Declares);
    Lowered.IsAlwaysKept = IsAlwaysKept;
    return Lowered;
  };

  // `double a = 0, b = 0;` becomes one statement for each, if they have text.
  std::vector<const Decl *> Items(Declarations->decl_begin(),
                                  Declarations->decl_end());
  auto IsSeparable = [&](const Decl *Item) {
    const auto *Variable = dyn_cast<VarDecl>(Item);
    return Variable && Variable->hasLocalStorage() && !Variable->hasAttrs() &&
           Variable->getLocation().isFileID() && Variable->getIdentifier() &&
           Current.Text.outerSpan(
               {Variable->getLocation(), Variable->getEndLoc()}) &&
           !Current.Names.declare(Variable->getType()).empty() &&
           !Variable->getType()->isFunctionPointerType() &&
           !(Variable->getType()->isPointerOrReferenceType() &&
             Variable->getType()->getPointeeType()->isArrayType());
  };
  // So does the class of `struct Pair { ... } pair;`.
  const auto *Tag = dyn_cast<TagDecl>(Items.front());
  Span Definition = Tag && Tag->getIdentifier() && !Tag->hasAttrs() &&
                            Tag->isThisDeclarationADefinition()
                        ? Current.Text.exactSpan(Tag->getSourceRange())
                        : Span();
  ArrayRef<const Decl *> Variables =
      ArrayRef(Items).drop_front(Definition ? 1 : 0);
  if (Items.size() == 1 || !Source || !llvm::all_of(Variables, IsSeparable))
    return LowerAll(Items, Source, "", "");

  Statement Group = startStatement(Current, model::Shape::Block,
                                   Declarations->getBeginLoc(), Source);
  Group.IsScope = false;
  if (Definition)
    Group.Children.push_back(LowerAll(Items.front(), Definition, "", ";"));
  for (const Decl *Item : Variables) {
    const auto *Variable = cast<VarDecl>(Item);
    Span FromName = Current.Text.outerSpan(
        {Variable->getLocation(), Variable->getEndLoc()});
    // Clang ends `x(1)` before its parenthesis, unless it calls a constructor.
    int Depth = 0;
    for (const SourceText::Token &Lexeme :
         Current.Text.tokens({FromName.File, FromName.Begin, Source.End})) {
      if (Lexeme.Begin >= FromName.End && Depth == 0)
        break;
      Depth += (Lexeme.Kind == tok::l_paren) - (Lexeme.Kind == tok::r_paren);
      FromName.End = std::max(FromName.End, Lexeme.End);
    }
    // The text from the name on has the array bounds; an alias does not.
    QualType Type = Variable->getType();
    for (TypeLoc Written = Variable->getTypeSourceInfo()->getTypeLoc();
         Written.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
         Written = Written.getUnqualifiedLoc().getNextTypeLoc())
      Type = Current.Context.getAsArrayType(Type)->getElementType();
    std::string Prefix = Variable->isConstexpr() ? "constexpr " : "";
    Prefix += StringRef(Current.Names.declare(Type, "@")).split('@').first;
    Group.Children.push_back(LowerAll(Item, FromName, Prefix, ";"));
    Group.Children.back().Where = Group.Where;
  }
  return Group;
}

} // namespace ksplit::frontend
