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

  bool TraverseDecl(Decl *Declaration) override {
    if (!Declaration ||
        (!isa<TranslationUnitDecl>(Declaration) &&
         IsClangs(Sources.getExpansionLoc(Declaration->getLocation()))))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Declaration);
    if (!Function)
      return DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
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
                    std::vector<Member> &Members) {
  for (const Decl *Item : Scope->decls()) {
    if (Item->getLocation().isInvalid() ||
        IsClangs(Text.sources().getExpansionLoc(Item->getLocation())))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Item)) {
      collectMembers(cast<DeclContext>(Item), IsClangs, Text, Members);
      continue;
    }
    const auto *Declaration = dyn_cast<NamedDecl>(Item);
    if (!Declaration)
      continue;
    Member &Added =
        Members.emplace_back(Text.outerSpan(Item->getSourceRange()));
    Added.IsSystem = Text.sources().isInSystemHeader(Item->getLocation());
    Added.Declares = {Declaration->getIdentifier()};
    if (const auto *Class = dyn_cast<TagDecl>(Item->getDeclContext()))
      Added.Declares = {Class->getIdentifier()};
    if (const auto *List = dyn_cast<EnumDecl>(Item))
      for (const EnumConstantDecl *Constant : List->enumerators())
        Added.Declares.push_back(Constant->getIdentifier());
    // A nameless class is reached through the declaration that holds it.
    Added.IsUnnamed = !Added.Declares.front() && !isa<TagDecl>(Item);
    llvm::erase(Added.Declares, nullptr);
  }
}

/// Adds the names that the declaration around \p At may have been meant to
/// declare. False if it may be used with no name.
bool guessDeclared(Span At, SourceText &Text, NameSet &Names) {
  auto IsBorder = [](const SourceText::Token &Lexeme) {
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace},
                              Lexeme.Kind);
  };
  ArrayRef<SourceText::Token> Before = Text.tokens({At.File, 0, At.Begin});
  ArrayRef<SourceText::Token> MemberTokens(
      llvm::find_if(llvm::reverse(Before), IsBorder).base(),
      Text.tokens({At.File, At.Begin, ~0U}).take_until(IsBorder).end());
  int Depth = 0;
  for (const SourceText::Token &Lexeme : MemberTokens) {
    Depth += (Lexeme.Kind == tok::l_paren) - (Lexeme.Kind == tok::r_paren);
    if (!Lexeme.Name || Depth > 0)
      continue;
    if (llvm::is_contained({"operator", "namespace"}, Lexeme.Name->getName()))
      return false;
    bool IsQualifier = &Lexeme + 1 != MemberTokens.end() &&
                       (&Lexeme)[1].Kind == tok::coloncolon;
    bool IsMarker = Lexeme.Name->getName().starts_with("__");
    if (Lexeme.Name->getTokenID() != tok::identifier || IsQualifier || IsMarker)
      continue;
    // What a macro declares cannot be told from its invocation.
    if (Lexeme.Name->hadMacroDefinition() &&
        &Lexeme + 1 != MemberTokens.end() && (&Lexeme)[1].Kind == tok::l_paren)
      return false;
    Names.insert(Lexeme.Name);
  }
  return true;
}

bool usesAny(Span User, const NameSet &Names, SourceText &Text) {
  return User && !Names.empty() &&
         llvm::any_of(Text.names(User), [&](const IdentifierInfo *Identifier) {
           return Names.contains(Identifier);
         });
}

bool usesAny(Member &User, const NameSet &Names, SourceText &Text) {
  if (!User.Uses) {
    User.Uses.emplace();
    if (User.Text)
      User.Uses->insert_range(Text.names(User.Text));
  }
  return llvm::any_of(*User.Uses, [&](const IdentifierInfo *Identifier) {
    return Names.contains(Identifier);
  });
}

/// False if the error reaches what can be used with no name.
bool spread(Span At, MutableArrayRef<Member> Members, SourceText &Text,
            ParseError &Error) {
  std::vector<Member *> Untouched;
  for (Member &Candidate : Members)
    if (!Candidate.IsSystem || Error.IsDifference)
      Untouched.push_back(&Candidate);
  bool IsNamed = !Error.HasOperator && guessDeclared(At, Text, Error.Names);
  for (size_t Before = ~size_t{0}; IsNamed && Untouched.size() < Before;) {
    Before = Untouched.size();
    llvm::erase_if(Untouched, [&](Member *Candidate) {
      if (!Candidate->Text.contains(At) &&
          !usesAny(*Candidate, Error.Names, Text))
        return false;
      Error.Names.insert_range(Candidate->Declares);
      IsNamed &= !Candidate->IsUnnamed;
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
  for (ParseError &Error : Errors) {
    SourceLocation At = Sources.getExpansionLoc(Error.At);
    if ((Sources.isInSystemHeader(At) && !Error.IsDifference) ||
        llvm::any_of(Functions.Bodies, [&](SourceRange Body) {
          return Sources.isPointWithin(At, Body.getBegin(), Body.getEnd());
        })) {
      Error.Names.clear();
      continue;
    }
    if (Members.empty())
      collectMembers(Context.getTranslationUnitDecl(), IsClangs, Text, Members);
    Span Place = Text.outerSpan(At);
    Error.AffectsAll |= !Place || !spread(Place, Members, Text, Error);
    if (Error.AffectsAll)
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
