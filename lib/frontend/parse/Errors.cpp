#include "frontend/parse/Errors.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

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
  bool IsSystem = false;
  /// Filled in when first needed.
  std::optional<NameSet> Uses;
};

using Filter = llvm::function_ref<bool(SourceLocation)>;

class BodyFinder : public DynamicRecursiveASTVisitor {
public:
  std::vector<SourceRange> Bodies;

  BodyFinder(const SourceManager &Sources, Filter IsClangs)
      : Sources(Sources), IsClangs(IsClangs) {}

  bool TraverseDecl(Decl *Next) override {
    if (!Next || (!isa<TranslationUnitDecl>(Next) &&
                  IsClangs(Sources.getExpansionLoc(Next->getLocation()))))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Next);
    if (!Function)
      return DynamicRecursiveASTVisitor::TraverseDecl(Next);
    if (Function->doesThisDeclarationHaveABody() && Function->getBody())
      Bodies.push_back(
          Sources.getExpansionRange(Function->getBody()->getSourceRange())
              .getAsRange());
    return true;
  }

private:
  const SourceManager &Sources;
  Filter IsClangs;
};

void collectMembers(const DeclContext *Scope, Filter IsClangs, SourceText &Text,
                    std::vector<Member> &All) {
  for (const Decl *Each : Scope->decls()) {
    if (Each->getLocation().isInvalid() ||
        IsClangs(Text.sources().getExpansionLoc(Each->getLocation())))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Each)) {
      collectMembers(cast<DeclContext>(Each), IsClangs, Text, All);
      continue;
    }
    const auto *Named = dyn_cast<NamedDecl>(Each);
    if (!Named)
      continue;
    Member &Made = All.emplace_back(Text.outerSpan(Each->getSourceRange()));
    Made.IsSystem = Text.sources().isInSystemHeader(Each->getLocation());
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

bool usesAny(Member &User, const NameSet &Names, SourceText &Text) {
  if (!User.Uses) {
    User.Uses.emplace();
    if (User.Text)
      User.Uses->insert_range(Text.names(User.Text));
  }
  return llvm::any_of(*User.Uses, [&](const IdentifierInfo *Each) {
    return Names.contains(Each);
  });
}

/// False if the error reaches what can be used with no name.
bool spread(Span At, MutableArrayRef<Member> All, SourceText &Text,
            ParseError &Error) {
  std::vector<Member *> Untouched;
  for (Member &Each : All)
    if (!Each.IsSystem || Error.IsDifference)
      Untouched.push_back(&Each);
  bool IsNamed = !Error.HasOperator && guessDeclared(At, Text, Error.Names);
  for (size_t Before = ~size_t{0}; IsNamed && Untouched.size() < Before;) {
    Before = Untouched.size();
    llvm::erase_if(Untouched, [&](Member *Each) {
      if (!Each->Text.contains(At) && !usesAny(*Each, Error.Names, Text))
        return false;
      Error.Names.insert_range(Each->Declares);
      IsNamed &= !Each->IsUnnamed;
      return true;
    });
  }
  return IsNamed;
}

} // namespace

void findReach(MutableArrayRef<ParseError> Errors, Filter IsClangs,
               ASTContext &Context, SourceText &Text) {
  if (Errors.empty())
    return;
  const SourceManager &Sources = Context.getSourceManager();
  BodyFinder Functions(Sources, IsClangs);
  Functions.TraverseDecl(Context.getTranslationUnitDecl());
  std::vector<Member> Members;
  for (ParseError &Each : Errors) {
    SourceLocation At = Sources.getExpansionLoc(Each.At);
    if ((Sources.isInSystemHeader(At) && !Each.IsDifference) ||
        llvm::any_of(Functions.Bodies, [&](SourceRange Body) {
          return Sources.isPointWithin(At, Body.getBegin(), Body.getEnd());
        })) {
      Each.Names.clear();
      continue;
    }
    if (Members.empty())
      collectMembers(Context.getTranslationUnitDecl(), IsClangs, Text, Members);
    Span Place = Text.outerSpan(At);
    Each.AffectsAll |= !Place || !spread(Place, Members, Text, Each);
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
