// The part of SourceText that looks through macros.
#include "frontend/source/SourceText.h"

namespace ksplit::frontend {
using namespace clang;

static bool selectsMember(tok::TokenKind Kind) {
  return Kind == tok::period || Kind == tok::arrow;
}

const MacroInfo *SourceText::macroAt(const IdentifierInfo *Name,
                                     SourceLocation At) const {
  if (!Name->hadMacroDefinition())
    return nullptr;
  return Macros.getMacroDefinitionAtLoc(Name, At).getMacroInfo();
}

void SourceText::visitNames(
    Span Text,
    llvm::function_ref<void(const IdentifierInfo *, SourceLocation, bool)>
        Visit) {
  llvm::SmallPtrSet<const MacroInfo *, 16> Entered;
  auto VisitName = [&](auto &Self, const IdentifierInfo *Name,
                       SourceLocation At, bool IsMember,
                       bool InLibrary) -> void {
    if (!IsMember || Name->hadMacroDefinition())
      Visit(Name, At, InLibrary);
    const MacroInfo *Macro = macroAt(Name, At);
    if (!Macro || !Entered.insert(Macro).second)
      return;
    InLibrary |= Macro->getDefinitionLoc().isValid() &&
                 Sources.isInSystemHeader(Macro->getDefinitionLoc());
    tok::TokenKind Previous = tok::unknown;
    for (const clang::Token &Lexeme : Macro->tokens()) {
      const IdentifierInfo *Inner = Lexeme.getIdentifierInfo();
      if (Inner && Macro->getParameterNum(Inner) < 0)
        Self(Self, Inner, At, selectsMember(Previous), InLibrary);
      Previous = Lexeme.getKind();
    }
  };
  for (Span Piece : withIncluded(Text)) {
    tok::TokenKind Previous = tok::unknown;
    for (const Token &Lexeme : tokens(Piece)) {
      if (Lexeme.Name)
        VisitName(VisitName, Lexeme.Name, locationOf(Piece.File, Lexeme.Begin),
                  selectsMember(Previous), false);
      Previous = Lexeme.Kind;
    }
  }
}

llvm::SetVector<const IdentifierInfo *> SourceText::names(Span Text) {
  llvm::SetVector<const IdentifierInfo *> Names;
  visitNames(Text,
             [&](const IdentifierInfo *Name, SourceLocation, bool InLibrary) {
               if (!InLibrary)
                 Names.insert(Name);
             });
  return Names;
}

StringRef SourceText::positionMacroIn(Span Text, Span Excused) const {
  for (Span Piece : withIncluded(Text))
    for (const auto &[At, Name] :
         llvm::make_range(PositionMacros.lower_bound({Piece.File, Piece.Begin}),
                          PositionMacros.lower_bound({Piece.File, Piece.End})))
      if (Name != "__LINE__" ||
          !Excused.contains({At.first, At.second, At.second}))
        return Name;
  return "";
}

std::string SourceText::definitionAt(StringRef Name, SourceLocation At) {
  const MacroInfo *Macro = macroAt(Macros.getIdentifierInfo(Name), At);
  if (!Macro || Macro->isBuiltinMacro())
    return "";
  return spellDefinition(Name, *Macro, [](const IdentifierInfo *Inner) {
    return Inner->getName().str();
  });
}

std::string SourceText::spellDefinition(
    StringRef Name, const MacroInfo &Macro,
    llvm::function_ref<std::string(const IdentifierInfo *)> Rename) {
  std::string Definition = Name.str();
  if (Macro.isFunctionLike()) {
    std::vector<std::string> Parameters;
    for (const IdentifierInfo *Parameter : Macro.params())
      Parameters.push_back(Parameter->getName().str());
    if (Macro.isC99Varargs())
      Parameters.back() = "...";
    else if (Macro.isGNUVarargs())
      Parameters.back() += "...";
    Definition += "(" + llvm::join(Parameters, ", ") + ")";
  }
  for (const clang::Token &Lexeme : Macro.tokens()) {
    if (Lexeme.hasLeadingSpace() || &Lexeme == Macro.tokens_begin())
      Definition += ' ';
    const IdentifierInfo *Inner = Lexeme.getIdentifierInfo();
    Definition += Lexeme.is(tok::identifier) && Macro.getParameterNum(Inner) < 0
                      ? Rename(Inner)
                      : Macros.getSpelling(Lexeme);
  }
  return Definition;
}

std::string
SourceText::withValues(const IdentifierInfo *Name, SourceLocation At,
                       const std::map<StringRef, std::string> &Values,
                       StringRef Suffix, std::set<model::MacroUse> &Twins) {
  llvm::DenseMap<const IdentifierInfo *, std::string> StandIns;
  auto Rename = [&](auto &Self, const IdentifierInfo *Used) -> std::string {
    if (auto Value = Values.find(Used->getName()); Value != Values.end())
      return Value->second;
    const MacroInfo *Macro = macroAt(Used, At);
    // The first entry ends a macro that names itself.
    if (!StandIns.try_emplace(Used, Used->getName()).second || !Macro ||
        Macro->isBuiltinMacro() ||
        Sources.isInSystemHeader(Macro->getDefinitionLoc()))
      return StandIns[Used];
    std::string Twin = (Used->getName() + Suffix).str();
    while (Identifiers->contains(model::hashOfName(Twin)))
      Twin += '_';
    bool Differs = false;
    std::string Definition =
        spellDefinition(Twin, *Macro, [&](const IdentifierInfo *Inner) {
          std::string StandIn = Self(Self, Inner);
          Differs |= StandIn != Inner->getName();
          return StandIn;
        });
    if (Differs) {
      Twins.insert({Twin, Definition});
      StandIns[Used] = Twin;
    }
    return StandIns[Used];
  };
  return Rename(Rename, Name);
}

std::string SourceText::expandOnce(Span Invocation) {
  llvm::ArrayRef<Token> Written = tokens(Invocation);
  SourceLocation At = locationOf(Invocation.File, Invocation.Begin);
  const IdentifierInfo *Name = Written.front().Name;
  const MacroInfo *Macro = Name ? macroAt(Name, At) : nullptr;
  StringRef Content = file(Invocation.File).Content;
  if (!Macro || Macro->isVariadic() ||
      Sources.isInSystemHeader(Macro->getDefinitionLoc()) ||
      !positionMacroIn(Invocation).empty() || !directives(Invocation).empty() ||
      Macro->isObjectLike() != (Written.size() == 1))
    return "";
  std::vector<std::string> Arguments;
  unsigned Depth = 0;
  for (const Token &Lexeme : Written.drop_front()) {
    // An argument's macros are expanded before the body's.
    if (Lexeme.Name && macroAt(Lexeme.Name, At))
      return "";
    Depth -= Lexeme.Kind == tok::r_paren;
    if (Depth == 0 || (Depth == 1 && Lexeme.Kind == tok::comma))
      Arguments.emplace_back();
    else
      Arguments.back() += Content.slice(Lexeme.Begin, Lexeme.End).str() + " ";
    Depth += Lexeme.Kind == tok::l_paren;
  }
  // Within its expansion, its own name is no macro.
  unsigned OwnNames = 0;
  visitNames(Invocation, [&](const IdentifierInfo *Used, SourceLocation, bool) {
    OwnNames += Used == Name;
  });
  // The last parenthesis has started one more.
  if (OwnNames > 1 ||
      (Macro->isFunctionLike() &&
       Arguments.size() != std::max(Macro->getNumParams(), 1U) + 1))
    return "";
  std::string Body;
  for (const clang::Token &Lexeme : Macro->tokens()) {
    if (Lexeme.isOneOf(tok::hash, tok::hashhash))
      return "";
    int Parameter = Macro->getParameterNum(Lexeme.getIdentifierInfo());
    if (Lexeme.hasLeadingSpace() || Parameter >= 0)
      Body += ' ';
    Body += Parameter >= 0 ? Arguments[Parameter] : Macros.getSpelling(Lexeme);
  }
  return Body;
}

bool SourceText::collectMacros(Span Text, std::set<model::MacroUse> &Uses) {
  llvm::DenseMap<const IdentifierInfo *, const MacroInfo *> Seen;
  bool IsConsistent = true;
  visitNames(Text, [&](const IdentifierInfo *Name, SourceLocation At, bool) {
    if (!Name->hadMacroDefinition())
      return;
    const MacroInfo *Macro = macroAt(Name, At);
    auto [Entry, IsNew] = Seen.try_emplace(Name, Macro);
    if (IsNew)
      Uses.insert({Name->getName().str(), definitionAt(Name->getName(), At)});
    else if (Entry->second != Macro)
      IsConsistent &= Uses.contains(
          {Name->getName().str(), definitionAt(Name->getName(), At)});
  });
  return IsConsistent;
}

bool SourceText::collectPortableMacros(Span Text,
                                       std::set<model::MacroUse> &Uses) {
  std::set<model::MacroUse> All;
  bool IsConsistent = collectMacros(Text, All);
  SourceLocation Start = locationOf(Text.File, Text.Begin);
  auto IsCompilers = [&](const IdentifierInfo *Name) {
    const MacroInfo *Macro = macroAt(Name, Start);
    return Macro && Name->getName().starts_with("__") &&
           Sources.getFileID(Macro->getDefinitionLoc()) ==
               Macros.getPredefinesFileID();
  };
  for (const model::MacroUse &Use : All) {
    const IdentifierInfo *Name = Macros.getIdentifierInfo(Use.Name);
    const MacroInfo *Macro = macroAt(Name, Start);
    if (Use.Definition.empty() || IsCompilers(Name))
      continue;
    if (!Macro || !Sources.isInSystemHeader(Macro->getDefinitionLoc()) ||
        (Macro->isObjectLike() && !Use.Name.starts_with("_") &&
         llvm::all_of(Macro->tokens(), [&](const clang::Token &Lexeme) {
           return !Lexeme.getIdentifierInfo() ||
                  IsCompilers(Lexeme.getIdentifierInfo());
         })))
      Uses.insert(Use);
  }
  return IsConsistent;
}

} // namespace ksplit::frontend
