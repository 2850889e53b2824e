// Turns one kernel's AST into the model. The methods are spread over the
// Lower*.cpp files by what they lower.
#ifndef KSPLIT_FRONTEND_LOWER_LOWERING_H
#define KSPLIT_FRONTEND_LOWER_LOWERING_H

#include "frontend/inline/CallGraph.h"
#include "frontend/inline/Summary.h"
#include "frontend/lower/Intrinsics.h"
#include "frontend/lower/Padding.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/parse/Errors.h"
#include "frontend/source/SourceText.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {

constexpr uint64_t PointerSize = 8;

/// The name by which the device code knows a function or a variable.
std::string mangledName(const clang::NamedDecl *Named);

model::Expression make(model::Operation Op,
                       std::vector<model::Expression> Operands = {},
                       uint64_t Size = 0);
/// Moves its operands, which a braced list would copy.
template <typename... Parts>
model::Expression makeOf(model::Operation Op, uint64_t Size,
                         Parts... Operands) {
  model::Expression Result = make(Op, {}, Size);
  (Result.Operands.push_back(std::move(Operands)), ...);
  return Result;
}
model::Expression integer(int64_t Value);
model::Expression constantOf(const clang::Expr *Source,
                             const clang::ASTContext &Context);
model::Expression addressOf(model::VariableId Variable);
model::Expression offsetBy(model::Expression Base, int64_t Bytes);

class Lowering {
public:
  Lowering(clang::ASTContext &Context, SourceText &Text,
           llvm::ArrayRef<ParseError> Errors,
           const clang::FunctionDecl *Kernel);

  /// Before lowerKernel.
  void qualify(const std::set<std::string> &Names) {
    Out->Qualified = Hidden.Qualified = Names;
  }
  std::shared_ptr<const model::Kernel> lowerKernel();
  /// For a device function in place of the kernel.
  model::Export lowerExport();

private:
  using Expression = model::Expression;
  using Statement = model::Statement;
  using VariableId = model::VariableId;

  /// The text of the statement being lowered, in which calls can be replaced.
  struct Host {
    Span Source;
    size_t PrefixLength = 0;
    /// Where a call stands that cannot be moved before the statement.
    const char *Trap = nullptr;
  };

  /// The kernel, or one call of a function.
  struct Activation {
    const clang::FunctionDecl *Function;
    TypeNames Names;
    Activation *Caller = nullptr;
    clang::SourceLocation CalledAt;
    size_t Depth = 0;
    /// Its statements get their text, so that they can be printed.
    bool HasText = false;
    /// Why its text cannot stand in a stage.
    std::optional<Diagnostic> Obstacle;
    Edits Changes = {};
    /// Each label and goto that the function's own text spells, in order.
    std::vector<Span> LabelUses;

    std::map<const clang::Decl *, VariableId> Variables;
    std::vector<std::map<std::string, VariableId, std::less<>>> Scopes;
    VariableId Self = model::None;
    std::string SelfName;
    VariableId Result = model::None;
    /// The aggregate being initialized, for `this` in its member initializers.
    const Expression *Aggregate = nullptr;
    const clang::CXXRecordDecl *AggregateClass = nullptr;
    model::StatementId Body = 0;
    std::vector<model::StatementId> Breaks;
    std::vector<model::StatementId> Continues;

    Host Within;
    std::vector<VariableId> Mentions;
    /// Set while lowering the parts of an indivisible statement.
    bool IsVerbatim = false;
    /// Set within `({ ... })`, where the model cannot show a jump.
    bool ForbidsReturn = false;
    /// Counts the statements whose own text would be wrong in a stage.
    unsigned Rewritten = 0;
  };

  /// One parameter of a call, or its object.
  struct Binding {
    const clang::ParmVarDecl *Parameter = nullptr;
    std::string Name;
    clang::QualType Type;
    const clang::Expr *Argument = nullptr;
    /// For an object that no expression names.
    std::optional<Expression> Address;
  };

  // LowerSignature.cpp
  void describeSignature();
  void describeTemplate();

  // LowerKernel.cpp
  void finish();
  /// Refuses the kernel if so.
  bool exceedsLimits(clang::SourceLocation At);
  void examineFunction(Activation &Entered, std::set<model::MacroUse> &Macros);
  bool keepsPacking(const clang::FunctionDecl *Function);
  std::optional<unsigned> anchorFor(const clang::FunctionDecl *Callee);
  void finishAnchors();
  Diagnostic problem(clang::SourceLocation At, Problem Kind,
                     const llvm::Twine &Message, const llvm::Twine &Remedy);
  void refuseKernel(Diagnostic Cause);
  void refuseText(Diagnostic Cause);
  Diagnostic unknownEffects(clang::SourceLocation At, const llvm::Twine &What,
                            const llvm::Twine &Remedy);
  Expression unknown(clang::SourceLocation At, const llvm::Twine &What);
  Expression unsupported(clang::SourceLocation At, const llvm::Twine &What);
  clang::SourceLocation inUserCode(clang::SourceLocation At) const;

  // LowerVariables.cpp
  VariableId addVariable(clang::QualType Type, llvm::StringRef Name,
                         model::Storage Kind, clang::SourceLocation At,
                         const Activation &Owner);
  VariableId addTemporary(clang::QualType Type);
  VariableId addName(llvm::StringRef Name);
  Statement lowerNames(const clang::Decl *Declared);
  bool isNamedByDecltype(const clang::Decl *Variable, const Activation &In);
  void noteDecltype(const clang::VarDecl *Declared, VariableId Id,
                    const Activation &In);
  VariableId globalVariable(const clang::VarDecl *Global);
  Expression variableAddress(const clang::ValueDecl *Named);
  Expression thisPointer(const clang::Expr *Source);
  Expression storedAddress(VariableId Variable);
  Expression define(VariableId Variable, clang::QualType Type,
                    const clang::Expr *Initializer);
  /// \p Name is for a variable that the compiler has made up.
  Statement lowerDeclaration(const clang::Decl *Declared,
                             llvm::StringRef Name = "");
  Statement lowerDeclarations(const clang::DeclStmt *Declarations, Span Source);
  Expression destroy(const Expression &Object, clang::QualType Type);

  // LowerStatements.cpp
  Span spanOf(const clang::Stmt *Source);
  unsigned numberOf(const clang::FunctionDecl *Function);
  void refuseInclude(clang::SourceLocation At);
  Statement start(model::Shape Kind, clang::SourceLocation At, Span Source);
  Statement lowerCode(clang::SourceLocation At, Span Source,
                      llvm::function_ref<Expression()> Lower,
                      llvm::StringRef Prefix = "", llvm::StringRef Suffix = "");
  void addMentions(Span Source, Statement &Out);
  Statement lowerStatement(const clang::Stmt *Source);
  Statement lowerByKind(const clang::Stmt *Source, Span Whole);
  Statement lowerBranch(const clang::Stmt *Source, Span Before);
  void lowerSequence(llvm::ArrayRef<const clang::Stmt *> Sources, Span Inside,
                     Statement &Out);
  Statement lowerIndivisible(llvm::ArrayRef<const clang::Stmt *> Sources,
                             Span Source, model::Bond Reason);
  Statement lowerBlock(const clang::CompoundStmt *Source);

  // LowerControlFlow.cpp
  Statement lowerIf(const clang::IfStmt *Source, Span Whole);
  Statement lowerSwitch(const clang::SwitchStmt *Source, Span Whole);
  Statement lowerCondition(const clang::Expr *Test, Span Source);
  Statement lowerResult(VariableId Result, clang::QualType Type,
                        const clang::Expr *Given, clang::SourceLocation At,
                        Span Source);
  Statement lowerReturn(const clang::ReturnStmt *Source, Span Whole);

  // LowerLoops.cpp
  std::optional<model::HeaderParts> splitHeader(const clang::Stmt *Source,
                                                Span Header);
  Statement lowerLoop(const clang::Stmt *Source, Span Whole);
  Statement lowerHeaderPart(clang::SourceLocation At,
                            llvm::ArrayRef<const clang::Stmt *> Parts);
  Statement lowerLoopBody(const clang::Stmt *Source, Span Before,
                          model::StatementId Loop);
  void countIterations(const clang::ForStmt *Source, Statement &Out);
  bool boundsCounter(const clang::Expr *Test);
  /// The condition, if it should move into the body for its calls' sake.
  const clang::Expr *movableTest(const clang::Stmt *Source, Span Header);
  Statement lowerExit(const clang::Expr *Test, model::StatementId Loop);

  // LowerRanges.cpp
  bool canWriteOut(const clang::CXXForRangeStmt *Source, Span Header);
  /// Turns \p Loop into a block with a plain loop.
  Statement lowerRange(const clang::CXXForRangeStmt *Source, Span Header,
                       Statement Loop);

  // LowerConditionals.cpp
  /// True if \p Source calls a function with statements to cut between.
  bool callsStatements(const clang::Stmt *Source);
  bool canBranch(const clang::Expr *Source, clang::QualType Type,
                 llvm::ArrayRef<const clang::Expr *> Operands);
  /// For a ?:, && or || whose calls could not be expanded otherwise. Its
  /// value is wanted, as \p Type, and not its address.
  std::optional<Expression> conditionalCall(const clang::Expr *Source,
                                            clang::QualType Type);

  // LowerExpressions.cpp
  Expression value(const clang::Expr *Source);
  Expression evaluate(const clang::Expr *Source);
  std::optional<Expression> modify(const clang::Expr *Source);
  Expression choose(const clang::AbstractConditionalOperator *Source,
                    llvm::function_ref<Expression(const clang::Expr *)> Arm);
  Expression guarded(llvm::function_ref<Expression()> Lower);
  Expression castValue(const clang::CastExpr *Source);
  Expression binaryValue(const clang::BinaryOperator *Source);
  Expression arithmetic(model::Operation Op, const clang::Expr *Source,
                        std::vector<Expression> Operands, model::Cost Work);
  Expression constant(const clang::Expr *Source) {
    return constantOf(Source, Context);
  }
  Expression access(model::Operation Op, clang::QualType Type,
                    std::vector<Expression> Operands);

  // LowerAddresses.cpp
  Expression address(const clang::Expr *Source);
  Expression load(const clang::Expr *Source);
  Expression builtin(const clang::Expr *Source, unsigned Which, unsigned Axis);
  Expression memberAddress(const clang::MemberExpr *Source);
  Expression baseAddress(const clang::CastExpr *Source, Expression Object);
  Expression element(Expression Base, const clang::Expr *Index,
                     clang::QualType Element, int Direction = 1);
  int64_t offsetOf(const clang::FieldDecl *Field) const;

  // LowerInitializers.cpp
  Expression initialize(const Expression &Object, clang::QualType Type,
                        const clang::Expr *Source);
  Expression initializeList(const Expression &Object, clang::QualType Type,
                            llvm::ArrayRef<const clang::Expr *> Elements,
                            const clang::Expr *Filler);

  // LowerCalls.cpp
  Expression call(const clang::CallExpr *Source);
  Expression construct(const Expression &Object,
                       const clang::CXXConstructExpr *Source);
  Expression inlineCall(const clang::FunctionDecl *Callee,
                        std::vector<Binding> Bindings,
                        const clang::Expr *Source);
  VariableId addResult(const Activation &Owner, clang::QualType Type,
                       llvm::StringRef Name, clang::SourceLocation At);
  std::string resultText(const clang::Expr *Source, clang::QualType Type,
                         const std::string &Name) const;
  void placeAt(Span Written, model::Call &Out);
  Expression finishCall(model::Call Made, Expression Arguments);
  void lowerCalleeBody(Statement &Body);
  std::optional<Diagnostic> placeInText(const clang::FunctionDecl *Callee,
                                        const clang::Expr *Source,
                                        llvm::ArrayRef<Binding> Bindings,
                                        model::Call &Out);

  // LowerLinkage.cpp
  Expression importCall(const clang::FunctionDecl *Callee,
                        const std::vector<Binding> &Bindings,
                        clang::SourceLocation At);
  std::string linkNameOf(const clang::VarDecl *Global) const;

  // LowerParameters.cpp
  bool shareVariable(const Binding &Bound, Activation &Callee);
  /// For an argument that the call does not spell. Empty if there is none.
  std::string omittedText(const clang::Expr *Argument);
  bool isUnchanging(const clang::VarDecl *Variable);
  void bindParameters(std::vector<Binding> &Bindings, Activation &Callee,
                      Statement &Out);
  Statement bindParameter(const Binding &Bound, const std::string &Name,
                          Activation &Callee);

  // LowerIntrinsics.cpp
  std::optional<Expression> intrinsicCall(const clang::CallExpr *Source,
                                          const clang::FunctionDecl *Callee);
  Expression specialForm(const clang::Expr *Source);
  Expression lowerAssembly(const clang::GCCAsmStmt *Source);
  Expression anyAccess(Expression Pointer, bool Writes, model::Traits Does);

  // LowerCalleeText.cpp
  class Relocator;
  /// Finds the edits that make a callee's text mean the same in the kernel.
  /// Returns the declarations that stand for its template parameters.
  std::vector<Statement> relocate(Activation &Callee);
  bool isShadowed(llvm::StringRef Name, const Activation *From) const;

  clang::ASTContext &Context;
  SourceText &Text;
  llvm::ArrayRef<ParseError> Errors;
  const clang::FunctionDecl *KernelFunction;
  std::shared_ptr<model::Kernel> Out;
  Activation *Current = nullptr;
  /// The kernel's braces and what is between them.
  Span KernelBody;
  /// Of what is being lowered, as in model::Extent.
  size_t Nesting = 0;
  size_t OperandDepth = 0;
  bool IsTooLarge = false;

  /// In Kernel::Functions.
  llvm::DenseMap<const clang::FunctionDecl *, unsigned> FunctionNumbers;
  llvm::DenseMap<const clang::VarDecl *, VariableId> Statics;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Expression> Opaque;
  llvm::DenseMap<const clang::VarDecl *, bool> Unchanging;
  llvm::DenseMap<const clang::FunctionDecl *, bool> HasStatements;
  std::map<const clang::FunctionDecl *, std::set<const clang::Decl *>>
      Decltypes;
  /// The temporaries that are passed by reference to a callee that stays a
  /// call.
  llvm::DenseSet<const clang::Expr *> BoundToReferences;
  PaddedClasses Padded;
  Hiding Hidden;
  CallGraph Graph;
  /// By the callee, and by which of its parameters are references in the model.
  std::map<const clang::FunctionDecl *,
           std::map<std::vector<bool>, std::optional<CallSummary>>>
      Summaries;
  VariableId DynamicShared = model::None;
  VariableId CarryFlag = model::None;
  std::set<std::string> TakenNames;
  TestedNames Tested;
  std::vector<clang::SourceLocation> AnchorPoints;
  /// Declarations and pragmas after the kernel that would change what some
  /// text means, if it stood behind them.
  std::set<clang::SourceLocation> LaterOverloads;
};

} // namespace ksplit::frontend

#endif
