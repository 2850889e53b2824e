// Types as text for generated code, and as the places that hold their values.
#ifndef KSPLIT_FRONTEND_LOWER_TYPES_H
#define KSPLIT_FRONTEND_LOWER_TYPES_H

#include "frontend/inline/Hiding.h"
#include "model/Kernel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"

namespace ksplit::frontend {

/// Names types for code that stands at one point of the file.
class TypeNames {
public:
  /// \p Kernel's template parameters stand for types that have no name there.
  TypeNames(const clang::FunctionDecl *Kernel, const Hiding &Hidden,
            clang::SourceLocation Point);

  /// A declaration of \p Name in a stage's body; empty if there is none.
  std::string declare(clang::QualType Type, llvm::StringRef Name = "") const;
  /// The type at namespace scope; empty if it has no name there.
  std::string atNamespaceScope(clang::QualType Type) const;
  /// Whether or not the name is declared yet.
  std::string print(clang::QualType Type, llvm::StringRef Name = "") const;
  /// An integer or an enumerator.
  std::string print(const clang::TemplateArgument &Value) const;
  /// From the global namespace, without anonymous namespaces.
  std::string qualifiedName(const clang::NamedDecl *Declaration) const;
  bool isVisible(const clang::NamedDecl *Declaration) const;

private:
  bool hasName(clang::QualType Type, bool InBody) const;
  bool hasName(const clang::TemplateArgument &Argument, bool InBody) const;
  std::string unhide(llvm::StringRef Text, clang::QualType Type) const;
  bool isTemplateArgument(clang::QualType Type) const;

  const clang::FunctionDecl *Kernel;
  const Hiding *Hidden;
  clang::SourceLocation Point;
  clang::PrintingPolicy Policy;
};

/// A type in a pack of the kernel, which its stages have too.
std::string elementType(llvm::StringRef Pack, unsigned Index);

/// Zero for a type without a size.
uint64_t sizeOf(const clang::ASTContext &Context, clang::QualType Type);

/// The places of an object of \p Type. Without \p Names they get no text.
std::vector<model::Place> placesOf(const clang::ASTContext &Context,
                                   clang::QualType Type, const TypeNames *Names,
                                   bool WithPadding);

/// Of an array of \p Type. A struct of one scalar type, such as float4, counts
/// as that scalar.
model::Element elementOf(const clang::ASTContext &Context,
                         clang::QualType Type);

/// True if it is or holds a lambda of host code, whose captures nvcc lays out
/// in its own way.
bool holdsHostLambda(clang::QualType Type);

/// False if destroying an object of \p Type runs no statement.
bool destructionMatters(clang::QualType Type);

} // namespace ksplit::frontend

#endif
