// A stage has no packs, so their expansions are written out, with a name for
// each element. A fold over the comma that is a statement becomes one for each:
//
//   (Parts{}(track, args...), ...);      Parts_0{}(track, args_0, args_1);
//                                        Parts_1{}(track, args_0, args_1);
#ifndef KSPLIT_FRONTEND_LOWER_PACKS_H
#define KSPLIT_FRONTEND_LOWER_PACKS_H

#include "frontend/lower/state/Activation.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {

std::string elementName(llvm::StringRef Pack, unsigned Index);
/// What \p Parameter is called if it comes from a pack.
std::string elementName(const clang::ParmVarDecl *Parameter);

/// Names the parameters that come from packs, and refuses the function's text
/// if the user has such a name.
void nameParameterPacks(Activation &Current);
/// Empty unless \p Parameter comes from a pack.
std::string nameInPack(const Activation &Current,
                       const clang::ParmVarDecl *Parameter);
void checkElementName(Activation &Current, const std::string &Name);
/// For an integer in a pack.
std::string elementValue(const Activation &Current,
                         const clang::TemplateArgument &Value);

/// Adds the edits, after all others, once Current.Packs is complete.
void expandPacks(Activation &Current);

/// \p Text with all of each expansion that it has a part of. Clang keeps no
/// parentheses of a fold.
Span withExpansions(const Activation &Current, Span Text);
/// True if \p Text has only a part of an expansion, and so no text of its own.
bool isPartOfExpansion(const Activation &Current, Span Text);
bool holdsExpansion(const Activation &Current, Span Text);
/// Null unless a list, such as of arguments, repeats \p Pattern.
PackExpansion *listRepeating(Activation &Current, Span Pattern);

/// The operands of \p Source if it comes from a fold over the comma, or else
/// \p Source itself.
std::vector<const clang::Expr *>
operandsOfFold(const clang::Expr *Source, const clang::SourceManager &Sources);
/// For a statement that is such a fold.
std::optional<Statement> lowerFold(Activation &Current,
                                   const clang::Expr *Source, Span Whole);

/// While it lives, the pattern is the text of one element.
class WithinElement {
public:
  WithinElement(Activation &Current, PackExpansion &Entered, unsigned Index);

private:
  llvm::SaveAndRestore<Edits> Changes;
  llvm::SaveAndRestore<std::optional<unsigned>> Element;
  llvm::SaveAndRestore<bool> IsEntered;
};

} // namespace ksplit::frontend

#endif
