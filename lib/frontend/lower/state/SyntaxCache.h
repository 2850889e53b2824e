// Questions about whole functions, which each copy of one would ask again.
#ifndef KSPLIT_FRONTEND_LOWER_STATE_SYNTAXCACHE_H
#define KSPLIT_FRONTEND_LOWER_STATE_SYNTAXCACHE_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"
#include <map>
#include <set>

namespace ksplit::frontend {

class SyntaxCache {
public:
  /// True if \p Function does nothing with \p Variable but read its value.
  bool isOnlyRead(const clang::VarDecl *Variable,
                  const clang::FunctionDecl *Function);
  bool isNamedByDecltype(const clang::Decl *Variable,
                         const clang::FunctionDecl *Function);
  /// True if \p Source calls a function with statements to cut between.
  bool callsStatements(const clang::Stmt *Source);

private:
  llvm::DenseMap<std::pair<const clang::VarDecl *, const clang::FunctionDecl *>,
                 bool>
      OnlyRead;
  std::map<const clang::FunctionDecl *, std::set<const clang::Decl *>>
      Decltypes;
  llvm::DenseMap<const clang::FunctionDecl *, bool> HasStatements;
};

} // namespace ksplit::frontend

#endif
