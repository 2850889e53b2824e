// One kernel, or one instance of a kernel template, as plain data. A call site
// has its own copy of the callee's statements and variables, so analyses see
// through calls, and a cut in a callee only changes how it is printed. Where
// copies would be too many, it has a summary of the callee instead.
#ifndef KSPLIT_MODEL_KERNEL_H
#define KSPLIT_MODEL_KERNEL_H

#include "model/Callable.h"
#include "model/Expression.h"
#include "model/Origin.h"
#include "support/Diagnostic.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>
#include <map>
#include <memory>
#include <set>

namespace ksplit::model {

using StatementId = unsigned;
using PlaceId = unsigned;
constexpr unsigned None = ~0U;
/// A smaller local is never moved to scratch.
constexpr uint64_t LeastMovedBytes = 1024;

/// What an array holds, for the checker.
struct Element {
  /// Zero if unknown.
  unsigned Size = 0;
  /// For each four bytes: 'f' at a float, 'd' at the start of a double, or '.'.
  /// It ends with the last of these numbers.
  std::string Reals;
};

/// The unit of liveness: a scalar, an array, or such a member of a struct.
struct Place {
  VariableId Owner = 0;
  uint64_t Offset = 0;
  uint64_t Size = 0;
  unsigned Alignment = 1;
  /// From the variable, such as ".position.x". Unset if it is private.
  std::optional<std::string> Path;
  /// Valid at namespace scope; empty if it cannot be named there.
  std::string Type;
  bool IsPointer = false;
  bool IsRestrict = false;
  bool IsConst = false;
  bool IsArithmetic = false;
  bool IsInteger = false;
  /// Of an integer or an enumeration.
  uint8_t Bits = 0;
  bool Signed = false;
  bool IsAggregate = false;
  /// Bytes between members, which only a copy of the whole or memset sets.
  bool IsPadding = false;
  /// For a pointer.
  Element Pointee;
};

enum class Storage {
  Parameter,
  Local,
  Shared,
  /// In device memory, at namespace scope or as a static local.
  Global,
  /// Never changes while a kernel runs.
  Constant,
  /// A local type, alias or using-declaration: a name with no value.
  Name,
};

enum class Initial { Undefined, Zero, Other };

struct Variable {
  /// Empty for a temporary.
  std::string Name;
  Storage Kind = Storage::Local;
  Location Where;
  uint64_t Size = 0;
  PlaceId FirstPlace = 0;
  PlaceId EndPlace = 0;
  /// "const double x[3]", and "double[3]" for what the name stands for. Valid
  /// where the variable is declared; empty if the type cannot be named.
  std::string Declarator;
  std::string Type;
  /// Zero unless the declaration asks for more than the type does.
  unsigned ExtraAlignment = 0;
  /// A reference is a pointer whose name stands for what it points to.
  bool IsReference = false;
  bool IsConst = false;
  bool IsVolatile = false;
  /// Of shared memory: it is the dynamic part.
  bool IsExtern = false;
  /// Of a local array: every use reads or writes one arithmetic element.
  bool IsOnlySubscripted = false;
  /// What its declaration does besides declaring it.
  Initial Starts = Initial::Undefined;
  bool HasConstructor = false;
  /// Its declaration leaves the destructor to later statements.
  bool IsDestroyedExplicitly = false;
  bool IsPolymorphic = false;
  /// Only nvcc knows where such a lambda has its captures.
  bool HoldsHostLambda = false;
  /// Holds what a call returns.
  bool IsResult = false;
  /// A temporary that a reference keeps alive past its statement.
  bool IsExtended = false;
  /// A decltype or a lambda names it, and would see a reference if a stage
  /// declared it.
  bool NeedsItsDeclaration = false;
  /// Declared in a function: each copy of its text is another object.
  bool IsScoped = true;
  /// The earlier variable that is the same object, as all dynamic shared
  /// arrays are.
  VariableId SameAs = None;
  /// For a Global: its name for cudaGetSymbolAddress, if it has one.
  std::string Symbol;
  /// The same in each source file that names this object.
  std::string LinkName;
  Element Holds;
};

/// The children of each kind are listed in order.
enum class Shape {
  /// Any number.
  Block,
  /// None: a declaration, an expression, or a part of a header.
  Code,
  /// Condition, then, else.
  If,
  /// Selector, and a Block that holds the Labels.
  Switch,
  /// None: `case` or `default`.
  Label,
  /// Start, condition, body, step.
  Loop,
  /// None: leaves statement Target, or goes on to its next iteration.
  Jump,
};

/// What keeps the text of a statement from being taken apart.
enum class Bond { Macro, Destructor, Goto, SwitchHeader, NestedLabels };
/// To follow "within".
const char *describe(Bond Holding);

/// The text of a loop's condition and of its step. Either may be empty.
struct HeaderParts {
  std::string Test;
  std::string Step;
};

/// A number within a statement of a loop, such as `f(x)` in `sum += w * f(x)`.
/// It is evaluated whenever the statement is, and a value can replace its text.
struct Term {
  unsigned TextOffset = 0;
  unsigned TextLength = 0;
  Origin From;
  std::string Type;
  /// The term around it, as in Expression::Term.
  unsigned Outer = 0;
};

struct Statement {
  Shape Kind = Shape::Block;
  StatementId Id = 0;
  Location Where;
  unsigned LastLine = 0;
  std::vector<Statement> Children;

  /// Comments and pragmas before it, and a comment after it on its line.
  std::string Lead;
  std::string Trail;
  /// The whole statement. Empty if it has to be printed from its parts.
  std::string Text;
  Origin From;
  /// The lengths of what ksplit wrote before and after the user's part of Text.
  unsigned PrefixLength = 0;
  unsigned SuffixLength = 0;
  /// Where Text names a label of the user's: the length by the offset.
  std::map<unsigned, unsigned> LabelUses;
  /// Of a Loop: "for (...)" or "while (...)".
  std::string Header;
  /// Of a Loop that can go on from the end of an iteration.
  std::optional<HeaderParts> Resumed;

  Expression Code;
  /// Outer ones first.
  std::vector<Term> Terms;
  std::vector<VariableId> Declares;
  /// The local names that the text needs, evaluated or not.
  std::vector<VariableId> Mentions;
  StatementId Target = None;

  /// A Block that is a scope; others only group the parts of one statement.
  bool IsScope = true;
  std::optional<Bond> Indivisible;
  /// Its parts may run in any order, as with a goto or a destructor.
  bool IsUnstructured = false;
  /// A goto in it may jump back, and so make a loop.
  bool GoesBack = false;
  /// Stays in every stage that is in its scope, as a using-directive does.
  bool IsAlwaysKept = false;
  /// Binds a callee's parameter or template parameter.
  bool IsParameter = false;
  bool IsDefault = false;
  bool Continues = false;
  bool TestsLast = false;
  /// Of a counted Loop: the iterations are Span / Stride.
  std::optional<Expression> Span;
  int64_t Stride = 1;
};

/// How a name stood with the preprocessor where a function's text used it.
struct MacroUse {
  std::string Name;
  /// What follows #define; empty if the name was no macro.
  std::string Definition;
  auto operator<=>(const MacroUse &) const = default;
};

/// A point in a file where generated code can go.
struct Anchor {
  std::string File;
  unsigned Offset = 0;
  /// The macros there, of those that the kernel and its callees use.
  std::map<std::string, std::string> Macros;
};

struct Call {
  std::string Callee;
  /// It stands for a ?:, && or || with calls in its second part. Its Body is
  /// that expression as an If, in the caller's own words.
  bool IsConditional = false;
  bool IsNeverInlined = false;
  /// It calls or passes a lambda of host code, which no stage has.
  bool IsAlwaysExpanded = false;
  /// Declares the parameters, then runs the callee's statements.
  Statement Body;
  /// An earlier call of the same callee, if Body is only a summary of what that
  /// call's Body may read and write. The work is taken from there too.
  CallId SummaryOf = None;
  /// For a reference it holds the address. None for void.
  VariableId Result = None;
  /// The variables that end with the call.
  VariableId FirstLocal = 0;
  VariableId EndLocal = 0;
  /// The call within the Text of its statement, and what stands there once the
  /// callee is expanded.
  size_t TextOffset = 0;
  size_t TextLength = 0;
  std::string ResultText;
  /// Why the callee cannot be expanded in place.
  std::optional<Diagnostic> Obstacle;
  /// The first of Kernel::Anchors at which the callee's text is valid.
  unsigned EarliestAnchor = 0;
  std::set<MacroUse> Macros;
};

/// A call whose Body stands for code in another source file.
struct Import {
  std::string LinkName;
  CallId Call = 0;
  /// Hold the object, if there is one, and the arguments.
  std::vector<VariableId> Arguments;
  Diagnostic Missing;
};

/// A local array that holds only constants, and whose elements are only read.
struct Table {
  /// "function/array", as the plan file has it.
  std::string Name;
  /// Of the array's name, as in each Variable that it is.
  Location Where;
  /// An initializer that gives all its elements.
  std::string Values;
  /// The assignments that fill it, if its declaration does not.
  unsigned Fills = 0;
  /// Why it cannot be made static.
  std::optional<Diagnostic> Obstacle;
};

/// A part of a function's text.
struct Passage {
  std::string Text;
  /// Once this one of Kernel::Tables is static, Edited stands for the Text.
  unsigned TableIndex = None;
  std::string Edited;
};

/// A device function on the way to a table or into another file, which can be
/// copied whole.
struct Routine {
  std::string Name;
  Location Where;
  /// Its namespaces that are not around the kernel, such as "::a::b".
  std::vector<std::string> Namespaces;
  /// Its definition, with internal linkage.
  std::vector<Passage> Text;
  /// The names of the functions that it calls.
  std::set<std::string> Callees;
  /// As in Call.
  unsigned EarliestAnchor = 0;
  std::set<MacroUse> Macros;
};

struct Excerpt;

struct Parameter {
  VariableId Id = 0;
  /// With its name, and without its default argument.
  std::string Text;
  /// Empty unless it means the same at any later point of the file.
  std::string Default;
  /// For the wrapper, if it deduces template arguments that Text does not name,
  /// or takes a reference.
  std::string HostText;
  /// A stage's statement that declares the name, if Text does not.
  std::string Unwrapping;
  bool IsInPack = false;
};

/// The last parameters of a kernel, which the wrapper takes as they are
/// written.
struct ParameterPack {
  std::string Name;
  std::string Text;
};

struct TemplateParameter {
  std::string Name;
  std::string Text;
  std::string Default;
  /// A constant expression that is true for this instance's argument.
  std::string Test;
  /// The argument, as it is written at the end of the file. The parameter
  /// itself if it has no name there.
  std::string Argument;
  bool IsPack = false;
};

/// By hashOfName, since a file sees thousands of macros.
using NameHashes = llvm::DenseSet<uint32_t>;
uint32_t hashOfName(llvm::StringRef Name);

struct Kernel {
  std::string Name;
  /// "a::b::", or empty.
  std::string Scope;
  /// For `void a::b::kernel() {}`: the namespaces to open again after it.
  std::vector<std::string> Reopened;
  /// With its scope and template arguments.
  std::string DisplayName;
  std::string MangledName;
  Location Where;
  /// Set if it is there to run a lambda or a functor of the user's. It then has
  /// the callable's names and place.
  std::optional<Callable> Runs;
  /// Differs if the same text means something else in another source file.
  uint64_t Fingerprint = 0;
  /// Files of format 1 have another one for this text, so theirs says nothing.
  bool HadOtherFingerprint = false;

  std::vector<Parameter> Parameters;
  std::optional<ParameterPack> Pack;
  std::vector<TemplateParameter> TemplateParameters;
  /// What the Tests name and the kernel's file has not declared yet.
  std::vector<std::string> ForwardDeclarations;
  /// A template argument, such as a lambda's type, has no name next to the
  /// kernel. No test can tell the instance, so its launches must.
  bool HasOwnWrapper = false;
  bool HasInternalLinkage = false;
  bool IsOverloaded = false;
  /// From __launch_bounds__, or zero.
  unsigned MostThreads = 0;
  bool IsSkipped = false;
  /// Why no cut at all is possible.
  std::optional<Diagnostic> Obstacle;
  /// Why not even a copy of its whole text is. See forbidsOnlyCuts.
  std::optional<Diagnostic> CopyObstacle;
  /// If there are any, they are the only Obstacle. See Linking.h.
  std::vector<Import> Imports;

  Statement Body;
  std::vector<Variable> Variables;
  std::vector<Place> Places;
  std::deque<Call> Calls;
  StatementId StatementCount = 0;
  /// The values of each enumeration that is loaded, by a hash of its name.
  std::map<unsigned, std::set<int64_t>> Enumerators;
  /// The mangled names of the kernel and of the callees that have text, and the
  /// line on which the body of each starts.
  std::vector<std::string> Functions;
  std::vector<unsigned> BodyLines;
  /// The names that meant something else in a stage, and so are qualified.
  std::set<std::string> Qualified;
  std::vector<Table> Tables;
  /// Each after those that it calls.
  std::vector<Routine> Routines;
  /// Of its callees in other source files, in the same order.
  std::vector<std::shared_ptr<const Excerpt>> Excerpts;

  /// The end of the kernel, then the ends of callees that are defined later.
  std::vector<Anchor> Anchors;
  /// Of the body's braces in Anchors[0].File.
  unsigned BodyOffset = 0;
  unsigned BodyLength = 0;
  std::set<MacroUse> Macros;
  /// Preprocessor conditions that held for this parse, in the kernel and its
  /// callees. The split is valid only where they all hold.
  std::set<std::string> Conditions;
  /// Whether the text asks if __CUDA_ARCH__ is defined, and what its value is.
  bool DependsOnDevicePass = false;
  bool DependsOnArchitecture = false;
  /// Whether its stages have numbers in place of __LINE__.
  bool SpellsOutLines = false;
  /// The user's identifiers and all macros, which new names must avoid.
  std::shared_ptr<const NameHashes> Identifiers;
  /// The few of those that a new local name in a stage must avoid.
  std::set<std::string> LocalIdentifiers;

  /// What its launches name.
  const Kernel &launched() const {
    return Runs && Runs->Launched ? *Runs->Launched : *this;
  }
  bool isOfLibrary() const { return Runs && !Runs->Launched; }

  /// The variables, the statements and the calls, for tests and debugging.
  void dump(llvm::raw_ostream &Out) const;
};

/// \p Wish, with a number added if the kernel's files or \p Taken use that
/// name. The result is added to \p Taken.
std::string freshName(const Kernel &Owner, const std::string &Wish,
                      std::set<std::string> &Taken);

/// True for a gap in the model, which leaves the kernel's text as it is.
bool forbidsOnlyCuts(const Diagnostic &Obstacle);

/// Equal for the kernels that share a wrapper.
std::pair<Location, std::string> familyOf(const Kernel &Instance);

/// Its seal covers the kernels whose names start with this. Any of a file's may
/// hold a callable, or a copy of its tag.
inline std::string sealedName(const Kernel &Owner) {
  return Owner.Runs ? "" : Owner.Name;
}

/// As it stands in generated code.
std::string fingerprintOf(const Kernel &Owner);

/// What follows `#pragma unroll` before \p Loop, if that stands there.
std::optional<llvm::StringRef> unrollPragmaOf(const Statement &Loop);

/// The first of the variables that are the same object as \p Id.
VariableId objectOf(const Kernel &Owner, VariableId Id);
/// The statements that declare any of \p Objects, in the kernel or a callee.
std::set<StatementId> declarationsOf(const Kernel &Owner,
                                     const std::set<VariableId> &Objects);
/// Visits the kernel's statements, and those of each call.
void forEachStatement(const Kernel &Owner,
                      llvm::function_ref<void(const Statement &)> Visit);

/// The variables that stages and wrappers declare for themselves.
constexpr const char *GeneratedLocals[] = {
    "run",     "grid",          "launch",   "plan",     "batch",  "frames",
    "frame",   "lane",          "resumeAt", "queues",   "thread", "threads",
    "trips",   "shared",        "team",     "suspends", "arrays", "iterations",
    "tickets", "dynamicShared", "contest",  "lanes"};

} // namespace ksplit::model

#endif
