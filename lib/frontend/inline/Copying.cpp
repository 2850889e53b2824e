#include "frontend/inline/Copying.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringSet.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

/// Compares text, as a template's constructor that no copy has needed yet has
/// only its dependent form.
class MemberwiseCopy {
public:
  explicit MemberwiseCopy(const CXXConstructorDecl *Definition)
      : Definition(Definition), Other(Definition->getParamDecl(0)->getName()) {}

  bool covers(const CXXRecordDecl *Class) {
    unsigned Bases = 0;
    for (const CXXCtorInitializer *Initializer : Definition->inits()) {
      if (!Initializer->isWritten())
        continue;
      std::string Value =
          StringRef(print(Initializer->getInit())).trim("(){}").str();
      const FieldDecl *Field = Initializer->getAnyMember();
      if (Field ? !copies(Field->getName(), Value) : Value != Other)
        return false;
      Bases += !Field;
    }
    return onlyCopies(Definition->getBody()) &&
           (AssignsAll ||
            (Bases == Class->getNumBases() &&
             llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
               return !Field->getIdentifier() ||
                      Copied.contains(Field->getName());
             })));
  }

private:
  std::string print(const Expr *Source) const {
    std::string Printed;
    llvm::raw_string_ostream Stream(Printed);
    Source->printPretty(Stream, nullptr,
                        Definition->getASTContext().getPrintingPolicy());
    return Printed;
  }

  bool copies(StringRef Path, StringRef Value) {
    Copied.insert(Path.substr(0, Path.find_first_of(".[")));
    return Value == (Other + "." + Path).str();
  }

  bool onlyCopies(const Stmt *Code) {
    Code = withoutAttributes(Code);
    if (const auto *Block = dyn_cast<CompoundStmt>(Code))
      return llvm::all_of(Block->body(),
                          [&](const Stmt *Child) { return onlyCopies(Child); });
    if (const auto *For = dyn_cast<ForStmt>(Code))
      return onlyCopies(For->getBody());
    if (!isa<Expr>(Code))
      return isa<NullStmt>(Code);
    std::string Printed = print(cast<Expr>(Code));
    auto [Target, Value] = StringRef(Printed).split(" = ");
    if (Target == "*this" && Value == Other)
      return AssignsAll = true;
    Target.consume_front("this->");
    return copies(Target, Value);
  }

  const CXXConstructorDecl *Definition;
  StringRef Other;
  llvm::StringSet<> Copied;
  bool AssignsAll = false;
};

bool isPlain(const CXXConstructorDecl *Constructor) {
  if (!Constructor->isCopyOrMoveConstructor())
    return true;
  if (Constructor->isDeleted())
    return Constructor->isCopyConstructor() &&
           Constructor->getParent()->hasMoveConstructor();
  if (Constructor->isDefaulted())
    return true;
  const FunctionDecl *Definition = Constructor->getDefinition();
  if (!Definition)
    Definition = Constructor->getTemplateInstantiationPattern();
  return Definition && Definition->hasBody(Definition) &&
         (Definition->isDefaulted() ||
          MemberwiseCopy(cast<CXXConstructorDecl>(Definition))
              .covers(Constructor->getParent()));
}

} // namespace

bool copiesPlainly(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return true;
  return llvm::all_of(Class->ctors(), isPlain) &&
         llvm::all_of(Class->fields(),
                      [](const FieldDecl *Field) {
                        return copiesPlainly(Field->getType());
                      }) &&
         llvm::all_of(Class->bases(), [](const CXXBaseSpecifier &Base) {
           return copiesPlainly(Base.getType());
         });
}

} // namespace ksplit::frontend
