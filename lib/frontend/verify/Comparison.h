// Walks the user's code and its copy in a stage side by side. They must have
// one shape, and the same declarations, conversions, types, value categories,
// layouts and constants. The only exceptions are the stand-ins that ksplit
// writes, which must have the type and the value of what they stand for.
#ifndef KSPLIT_FRONTEND_VERIFY_COMPARISON_H
#define KSPLIT_FRONTEND_VERIFY_COMPARISON_H

#include "frontend/verify/Conversions.h"
#include "frontend/verify/Equivalence.h"
#include "frontend/verify/Outline.h"

namespace ksplit::frontend {

struct Difference {
  clang::SourceLocation InSource;
  clang::SourceLocation InStage;
  /// To follow "in a stage, ".
  std::string What;
  /// What the source names there, if the stage names something else.
  const clang::NamedDecl *Meant = nullptr;
};

/// For one stage, whose pieces must come in order. Each method returns false
/// once it has added a Difference.
class Comparison {
public:
  std::vector<Difference> Differences;
  /// Functions of other files, each with the copy that is called in its place.
  /// It is for Excerpts.h to compare those.
  std::vector<
      std::pair<const clang::FunctionDecl *, const clang::FunctionDecl *>>
      Imported;

  /// \p Results are the marks of that kind in \p Stage.
  Comparison(const clang::FunctionDecl *Stage,
             llvm::ArrayRef<model::Mark> Results)
      : Context(Stage->getASTContext()), Stage(Stage), Results(Results) {}

  /// The pieces that follow are from this function.
  void enter(const clang::FunctionDecl *Function) { Writer = Function; }
  /// ksplit may have written what is around \p Printed.
  bool comparePart(const Outline::Part &Source, const Outline::Part &Printed);
  /// Likewise.
  bool compareAlone(const clang::Expr *Source, const Outline::Part &Printed);
  bool compareHeader(const clang::Stmt *Source, const clang::Stmt *Printed);
  bool differ(clang::SourceLocation InSource, clang::SourceLocation InStage,
              const llvm::Twine &What = "this would be read in another way",
              const clang::NamedDecl *Meant = nullptr);

private:
  // CompareExpressions.cpp
  bool differ(const clang::Expr *Source, const clang::Expr *Printed,
              const llvm::Twine &What);
  bool compareTypes(const clang::Expr *Source, const clang::Expr *Printed,
                    clang::QualType Original, clang::QualType Reparsed);
  /// With \p IsValue, only the value counts, and not how it is passed on.
  bool compareOperand(const clang::Expr *Source, const clang::Expr *Printed,
                      bool IsValue = false);
  bool compareFunctions(const clang::Expr *Source, const clang::Expr *Printed,
                        llvm::ArrayRef<const clang::FunctionDecl *> Original,
                        llvm::ArrayRef<const clang::FunctionDecl *> Reparsed);
  /// As far as \p Printed is. A conversion function may have been expanded.
  Converted takeApartLike(const clang::Expr *Source,
                          const Converted &Printed) const;
  bool isResult(const clang::Expr *Printed) const;
  bool isStandIn(const clang::Expr *Source, const clang::Expr *Printed) const;
  bool compareWritten(const clang::Expr *Source, const clang::Expr *Printed);
  bool compareLambdasIn(const clang::Expr *Source, const clang::Expr *Printed);
  bool compareConstants(const clang::Expr *Source, const clang::Expr *Printed);
  bool compareBinding(const clang::Expr *Source, const clang::Expr *Printed,
                      const clang::NamedDecl *Original,
                      const clang::NamedDecl *Reparsed);
  bool standsFor(const clang::NamedDecl *Original,
                 const clang::NamedDecl *Reparsed) const;
  bool compareOperands(const clang::Expr *Source, const clang::Expr *Printed);

  // CompareStatements.cpp
  bool compare(const clang::Stmt *Source, const clang::Stmt *Printed);
  bool compareChildren(const clang::Stmt *Source, const clang::Stmt *Printed);
  bool compare(const clang::Decl *Source, const clang::Decl *Printed);
  bool compareVariable(const clang::VarDecl *Source,
                       const clang::VarDecl *Printed);
  bool compareFunction(const clang::FunctionDecl *Source,
                       const clang::FunctionDecl *Printed);
  bool compareMembers(const clang::TagDecl *Source,
                      const clang::TagDecl *Printed);
  bool compareLambda(const clang::LambdaExpr *Source,
                     const clang::LambdaExpr *Printed);
  bool differ(const clang::Decl *Source, const clang::Decl *Printed,
              const llvm::Twine &How);

  // CompareEdits.cpp
  /// True for a function that was printed beside the stage.
  bool isBesideStage(const clang::NamedDecl *Printed) const;
  bool compareCopy(const clang::FunctionDecl *Source,
                   const clang::FunctionDecl *Printed);
  /// True for such a table, or its row, that becomes a pointer to be indexed.
  bool isTableMadeConst(const Converted &Source,
                        const Converted &Printed) const;
  bool compareTable(const clang::VarDecl *Source,
                    const clang::VarDecl *Printed);
  bool compareBlocks(const clang::CompoundStmt *Source,
                     const clang::CompoundStmt *Printed);

  const clang::ASTContext &Context;
  const clang::FunctionDecl *Stage;
  llvm::ArrayRef<model::Mark> Results;
  const clang::FunctionDecl *Writer = nullptr;
  Equivalence Copies;
  /// The user's arrays that were printed as static tables.
  llvm::DenseSet<const clang::Decl *> Tables;
  /// The assignments that the initializer of a static table stands for.
  llvm::DenseSet<const clang::Stmt *> Fills;
  /// The parameters of expanded callees, each with the function that calls.
  llvm::DenseMap<const clang::Decl *, const clang::FunctionDecl *> Callers;
};

} // namespace ksplit::frontend

#endif
