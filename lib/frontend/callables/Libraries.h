// The libraries that run the user's callables. Each that ksplit can split has a
// description in the runtime's libraries/, which is parsed after the user's
// file.
#ifndef KSPLIT_FRONTEND_CALLABLES_LIBRARIES_H
#define KSPLIT_FRONTEND_CALLABLES_LIBRARIES_H

#include "clang/AST/Expr.h"
#include <set>

namespace clang {
class Sema;
} // namespace clang

namespace ksplit::frontend {

/// Holds the descriptions.
std::string descriptionFolder();
/// A system header that is on no disk, and includes them all.
std::pair<std::string, std::string> listOfDescriptions();
/// What follows the user's file in a parse.
const std::string &includeDescriptions();

/// In a system header, or in the namespace of a described library.
bool isLibraryCode(const clang::Decl *Declared);

struct LibraryKernels {
  std::set<std::string> Names;
  /// Those that take a callable.
  std::vector<const clang::FunctionDecl *> Instances;
};

LibraryKernels findLibraryKernels(const clang::ASTContext &Context);

/// The user's call of a library, with a callable among its arguments.
struct Handover {
  const clang::CallExpr *Call = nullptr;
  const clang::FunctionDecl *Caller = nullptr;
  /// The file that describes this function, if one does.
  std::string Description;
  /// The instance from frontend/loops.cuh that does what the call does. Null if
  /// the description does not cover these arguments.
  const clang::FunctionDecl *Model = nullptr;
};

/// Null unless \p Call is such a call.
const clang::CXXRecordDecl *callableIn(const clang::CallExpr *Call);

/// Fills in the Description and the Model. Those in \p Broken do not fit the
/// library's version.
void describe(Handover &Found, clang::Sema &Analysis,
              const std::set<std::string> &Broken);

} // namespace ksplit::frontend

#endif
