// What nvcc accepts and Clang does not. One reading of a file shows where the
// next must be lenient.
#ifndef KSPLIT_FRONTEND_PARSE_DIALECT_H
#define KSPLIT_FRONTEND_PARSE_DIALECT_H

#include "frontend/parse/Errors.h"
#include "clang/Frontend/CompilerInstance.h"

namespace ksplit::frontend {

/// The words that a source leaves out.
struct Omissions {
  /// The names of the functions whose definition lacks the __device__ of a
  /// declaration, and of those declarations.
  std::set<Location> DeviceFunctions;
  /// Where each `::`, `.` or `->` is spelled that lacks a `template` after it.
  std::set<Location> TemplateKeywords;

  bool operator==(const Omissions &) const = default;
};

Omissions findOmissions(clang::ASTContext &Context,
                        llvm::ArrayRef<ParseError> Errors);
/// What must see each token as the parser takes it.
std::function<void(const clang::Token &)>
supplyOmissions(clang::CompilerInstance &Compiler, const Omissions &Missing);

/// For each class as it is completed. Answers nvcc's questions about extended
/// lambdas, which absent/nvcc_builtins.cuh puts to a template.
void answerClosureTraits(clang::TagDecl *Completed);

/// With no blanks within the <<< and >>> of the launches that reach
/// \p ErrorLines. All other bytes keep their offsets.
std::string withTightLaunches(std::string Text,
                              const std::set<unsigned> &ErrorLines);

/// With Clang's `__make_integer_seq<S,T,N>` for each `S<T,
/// __integer_pack(N)...>` of GCC's, in as many bytes.
std::string withClangsSequences(std::string Text);

/// With `%%laneid` for `%laneid` in the assembly on \p ErrorLines, each at the
/// cost of a blank, so that other lines keep their offsets.
std::string withEscapedRegisters(llvm::StringRef Text,
                                 const std::set<unsigned> &ErrorLines);

} // namespace ksplit::frontend

#endif
