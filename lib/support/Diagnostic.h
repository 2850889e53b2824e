// Messages in Clang's form, and the llvm::Error that carries one.
#ifndef KSPLIT_SUPPORT_DIAGNOSTIC_H
#define KSPLIT_SUPPORT_DIAGNOSTIC_H

#include "llvm/Support/Error.h"
#include <compare>
#include <string>

namespace ksplit {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  auto operator<=>(const Location &) const = default;
};

enum class Severity { Note, Warning, Error };

enum class Problem {
#define DIAGNOSTIC(Enumerator, Name) Enumerator,
#include "support/Diagnostics.def"
#undef DIAGNOSTIC
};

/// As in [ksplit-NAME].
llvm::StringRef nameOf(Problem Kind);

struct Diagnostic {
  Location Where;
  Problem Kind = Problem::Internal;
  std::string Message;
  /// What the user can do about it.
  std::string Remedy;

  auto operator<=>(const Diagnostic &) const = default;
};

llvm::Error fail(Diagnostic Cause);
llvm::Error fail(Problem Kind, const llvm::Twine &Message,
                 const llvm::Twine &Remedy = "");

/// Consumes any error, also one that a library made.
Diagnostic toDiagnostic(llvm::Error Failure);

/// False if NO_COLOR is set.
bool mayUseColour();

void print(llvm::raw_ostream &Out, Severity Level, const Diagnostic &Message);

/// "file:line", with the file relative to the current folder when below it.
std::string describe(const Location &Where);

} // namespace ksplit

#endif
