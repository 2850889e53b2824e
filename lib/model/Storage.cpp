#include "model/Storage.h"
#include "model/Excerpt.h"

namespace ksplit {
KSPLIT_MEMBERS(Location, File, Line, Column)
KSPLIT_MEMBERS(Diagnostic, Where, Name, Message, Remedy)
} // namespace ksplit

namespace ksplit::model {

KSPLIT_MEMBERS(Expression, Op, Operands, Id, Term, Size, Value, Bits, Signed,
               IsProduct, IsOperator, IsRealOperator, IsBitField, Does, Work,
               Text)
KSPLIT_MEMBERS(Element, Size, Reals)
KSPLIT_MEMBERS(Place, Owner, Offset, Size, Alignment, Path, Type, IsPointer,
               IsRestrict, IsConst, IsArithmetic, IsInteger, Bits, Signed,
               IsAggregate, IsPadding, Pointee)
KSPLIT_MEMBERS(Variable, Name, Kind, Where, Size, FirstPlace, EndPlace,
               Declarator, Type, ExtraAlignment, IsReference, IsConst,
               IsVolatile, IsExtern, IsOnlySubscripted, Starts, HasConstructor,
               IsDestroyedExplicitly, IsPolymorphic, HoldsHostLambda, IsResult,
               IsExtended, NeedsItsDeclaration, IsScoped, SameAs, Symbol,
               LinkName, Holds)
KSPLIT_MEMBERS(Origin, Function, Begin, End, Element)
KSPLIT_MEMBERS(HeaderParts, Test, Step)
KSPLIT_MEMBERS(Term, TextOffset, TextLength, From, Type, Outer)
KSPLIT_MEMBERS(Statement, Kind, Id, Where, LastLine, Children, Lead, Trail,
               Text, From, PrefixLength, SuffixLength, LabelUses, Header,
               Resumed, Code, Terms, Declares, Mentions, Target, IsScope,
               Indivisible, IsUnstructured, GoesBack, IsAlwaysKept, IsParameter,
               IsDefault, Continues, TestsLast, Span, Stride)
KSPLIT_MEMBERS(MacroUse, Name, Definition)
KSPLIT_MEMBERS(Anchor, File, Offset, Macros)
KSPLIT_MEMBERS(Call, Callee, IsConditional, IsNeverInlined, IsAlwaysExpanded,
               Body, SummaryOf, Result, FirstLocal, EndLocal, TextOffset,
               TextLength, ResultText, Obstacle, EarliestAnchor, Macros)
KSPLIT_MEMBERS(Import, LinkName, Call, Arguments, Missing)
KSPLIT_MEMBERS(Table, Name, Where, Values, Fills, Obstacle)
KSPLIT_MEMBERS(Passage, Text, TableIndex, Edited)
KSPLIT_MEMBERS(Routine, Name, Where, Namespaces, Text, Callees, EarliestAnchor,
               Macros)
KSPLIT_MEMBERS(Entity, Name, Where, Hash, LinkName, Parameters)
KSPLIT_MEMBERS(Quotation, Text, Where, Header, Function, Namespaces, Macros,
               Obstacle, IsRegistered)
KSPLIT_MEMBERS(Excerpt, Meaning, LinkName, Head, Text, Obstacle, Addressed,
               ShowsAddresses, LeavesCalleeBehind, Calls,
               IsCalledFromKernelsFile, IsHiddenFromHost, OtherParameters)
KSPLIT_MEMBERS(Parameter, Id, Text, Default, HostText, Unwrapping, IsInPack)
KSPLIT_MEMBERS(Insertion, File, Offset, Text)
KSPLIT_MEMBERS(LibraryCall, Where, Begin, NameBegin, End, Includes, Obstacle)
KSPLIT_MEMBERS(Callable, Site, Tags, Launched, SiteOfLaunched, Description,
               Calls, BlockThreads, Type)
KSPLIT_MEMBERS(ParameterPack, Name, Text)
KSPLIT_MEMBERS(TemplateParameter, Name, Text, Default, Test, Argument, IsPack)
KSPLIT_MEMBERS(Kernel, Name, Scope, Reopened, DisplayName, MangledName, Where,
               Runs, Fingerprint, HadOtherFingerprint, Parameters, Pack,
               TemplateParameters, ForwardDeclarations, HasOwnWrapper,
               HasInternalLinkage, IsOverloaded, MostThreads, IsSkipped,
               Obstacle, CopyObstacle, Imports, Body, Variables, Places, Calls,
               StatementCount, Enumerators, Functions, BodyLines, Qualified,
               Tables, Routines, Excerpts, Anchors, BodyOffset, BodyLength,
               Macros, Conditions, DependsOnDevicePass, DependsOnArchitecture,
               SpellsOutLines, Identifiers, LocalIdentifiers)
KSPLIT_MEMBERS(LaunchSite, Where, Form, Kernels, Obstacle, Begin, NameEnd,
               ConfigurationOpen, ConfigurationBegin, ConfigurationEnd,
               ArgumentsBegin, End, Arguments, Defaults, HasArguments,
               TakesDefault, NeedsOrder, SeesKernel, IsInTemplate, BlockThreads,
               GridBlocks, Declaration)
KSPLIT_MEMBERS(Generated, Where, Kernel, Fingerprint, IsOfFormat1)
KSPLIT_MEMBERS(Export, Function, Arguments, Result, Text)
KSPLIT_MEMBERS(Expansion, File, Begin, End, Text)
KSPLIT_MEMBERS(Unit, Path, Kernels, LibraryKernels, Exports, CodeFlags,
               Launches, HostPassLaunches, Sources, Expanded, Restored, Removed,
               CutMarkers, SortKeys, TeamMarkers, Warnings, Errors)

void store(const Unit &Read, ArchiveWriter &Out) { Out.all(Read); }

Unit load(ArchiveReader &Archive) {
  Unit Read;
  Archive.all(Read);
  return Read;
}

} // namespace ksplit::model
