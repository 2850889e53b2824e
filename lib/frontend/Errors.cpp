#include "frontend/Errors.h"
#include "clang/AST/DeclTemplate.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

using NameSet = llvm::DenseSet<const IdentifierInfo *>;

/// Of a namespace.
struct Member {
  Span Text;
  std::vector<const IdentifierInfo *> Declares;
  /// It can be used with no name: an operator, or what `using` brings in.
  bool IsUnnamed = false;
};

void collectMembers(const DeclContext *Scope, SourceText &Text,
                    std::vector<Member> &All) {
  for (const Decl *Each : Scope->decls()) {
    if (Each->getLocation().isInvalid() ||
        Text.sources().isInSystemHeader(Each->getLocation()))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Each)) {
      collectMembers(cast<DeclContext>(Each), Text, All);
      continue;
    }
    const auto *Named = dyn_cast<NamedDecl>(Each);
    if (!Named)
      continue;
    Member &Made = All.emplace_back(Text.outerSpan(Each->getSourceRange()));
    Made.Declares = {Named->getIdentifier()};
    if (const auto *Class = dyn_cast<TagDecl>(Each->getDeclContext()))
      Made.Declares = {Class->getIdentifier()};
    if (const auto *List = dyn_cast<EnumDecl>(Each))
      for (const EnumConstantDecl *Constant : List->enumerators())
        Made.Declares.push_back(Constant->getIdentifier());
    // A nameless class is reached through the declaration that holds it.
    Made.IsUnnamed = !Made.Declares.front() && !isa<TagDecl>(Each);
    llvm::erase(Made.Declares, nullptr);
  }
}

/// Adds the names that the declaration around \p At may have been meant to
/// declare. False if it may be used with no name.
bool guessDeclared(Span At, SourceText &Text, NameSet &Names) {
  auto IsBorder = [](const SourceText::Token &Each) {
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace},
                              Each.Kind);
  };
  ArrayRef<SourceText::Token> Before = Text.tokens({At.File, 0, At.Begin});
  ArrayRef<SourceText::Token> Own(
      llvm::find_if(llvm::reverse(Before), IsBorder).base(),
      Text.tokens({At.File, At.Begin, ~0U}).take_until(IsBorder).end());
  int Depth = 0;
  for (const SourceText::Token &Each : Own) {
    Depth += (Each.Kind == tok::l_paren) - (Each.Kind == tok::r_paren);
    if (!Each.Name || Depth > 0)
      continue;
    if (llvm::is_contained({"operator", "namespace"}, Each.Name->getName()))
      return false;
    bool IsQualifier =
        &Each + 1 != Own.end() && (&Each)[1].Kind == tok::coloncolon;
    bool IsMarker = Each.Name->getName().starts_with("__");
    if (Each.Name->getTokenID() != tok::identifier || IsQualifier || IsMarker)
      continue;
    // What a macro declares cannot be told from its invocation.
    if (Each.Name->hadMacroDefinition() && &Each + 1 != Own.end() &&
        (&Each)[1].Kind == tok::l_paren)
      return false;
    Names.insert(Each.Name);
  }
  return true;
}

bool usesAny(Span User, const NameSet &Names, SourceText &Text) {
  return User && !Names.empty() &&
         llvm::any_of(Text.names(User), [&](const IdentifierInfo *Each) {
           return Names.contains(Each);
         });
}

/// False if the error reaches what can be used with no name.
bool spread(Span At, std::vector<Member> Untouched, SourceText &Text,
            NameSet &Names) {
  bool IsNamed = guessDeclared(At, Text, Names);
  for (size_t Before = ~size_t{0}; IsNamed && Untouched.size() < Before;) {
    Before = Untouched.size();
    llvm::erase_if(Untouched, [&](const Member &Each) {
      if (!Each.Text.contains(At) && !usesAny(Each.Text, Names, Text))
        return false;
      Names.insert_range(Each.Declares);
      IsNamed &= !Each.IsUnnamed;
      return true;
    });
  }
  return IsNamed;
}

} // namespace

void findReach(MutableArrayRef<ParseError> Errors, ArrayRef<SourceRange> Bodies,
               ASTContext &Context, SourceText &Text) {
  const SourceManager &Sources = Context.getSourceManager();
  std::vector<Member> Members;
  for (ParseError &Each : Errors) {
    SourceLocation At = Sources.getExpansionLoc(Each.At);
    if (Sources.isInSystemHeader(At) ||
        llvm::any_of(Bodies, [&](SourceRange Body) {
          return Sources.isPointWithin(At, Body.getBegin(), Body.getEnd());
        }))
      continue;
    if (Members.empty())
      collectMembers(Context.getTranslationUnitDecl(), Text, Members);
    Span Place = Text.outerSpan(At);
    Each.AffectsAll |= !Place || !spread(Place, Members, Text, Each.Names);
    if (Each.AffectsAll)
      return;
  }
}

bool reaches(const ParseError &Error, SourceRange Function, SourceText &Text) {
  const SourceManager &Sources = Text.sources();
  return Error.AffectsAll ||
         Sources.isPointWithin(Sources.getExpansionLoc(Error.At),
                               Function.getBegin(), Function.getEnd()) ||
         (!Sources.isInSystemHeader(Function.getBegin()) &&
          usesAny(Text.outerSpan(Function), Error.Names, Text));
}

} // namespace ksplit::frontend
