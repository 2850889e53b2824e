// A device function with all that it needs of its source file, to be copied
// into another. Its Meaning is taken from the syntax tree of its own file, and
// frontend/verify takes it again from the copy.
#ifndef KSPLIT_MODEL_EXCERPT_H
#define KSPLIT_MODEL_EXCERPT_H

#include "model/Kernel.h"

namespace ksplit::model {

/// A function, a type or a variable that the function reaches.
struct Entity {
  std::string Name;
  Location Where;
  /// Of its content, in which another entity is only its place in the list.
  uint64_t Hash = 0;
  /// Set if the linker finds it, so that a copy must use the very same.
  std::string LinkName;
  /// Of such a function, the types that it is declared with here.
  std::vector<std::string> Parameters;
};

/// One declaration at namespace scope.
struct Quotation {
  std::string Text;
  Location Where;
  /// The header that defines what it declares. Empty for the source file.
  std::string Header;
  /// The name of a function that other files may know too.
  std::string Function;
  /// Those around it, such as "a::b", each with the headers that open it.
  std::map<std::string, std::set<std::string>> Namespaces;
  std::set<MacroUse> Macros;
  std::optional<Diagnostic> Obstacle;
  /// A constant in device memory, which the host's pass must see too.
  bool IsRegistered = false;
};

struct Excerpt {
  /// The function first.
  std::vector<Entity> Meaning;
  std::string LinkName;
  /// What a declaration of it has before its name.
  std::string Head;
  /// In the order of the source.
  std::vector<Quotation> Text;
  /// Why it cannot be copied.
  std::optional<Diagnostic> Obstacle;
  /// A constant or a function whose address it uses. A copy has another.
  std::string Addressed;
  /// It may keep or compare a pointer, or make a number of it.
  bool ShowsAddresses = false;
  /// Its file defines a callee that cannot be copied, and may inline that.
  bool LeavesCalleeBehind = false;

  // The rest is for one kernel, whose file then lacks all of the Text and has
  // each namespace that still has a header.
  std::vector<CallId> Calls;
  bool IsCalledFromKernelsFile = false;
  /// The copies are as the device's pass reads them, so the host's pass sees
  /// them only if it must.
  bool IsHiddenFromHost = false;
  /// A C function's callers may declare it with more `const`.
  std::set<std::vector<std::string>> OtherParameters;

  const Entity &function() const { return Meaning.front(); }
  void refuse(const Location &Where, const llvm::Twine &Why,
              const llvm::Twine &Remedy) {
    if (!Obstacle)
      Obstacle = {Where, Problem::Callee, Why.str(), Remedy.str()};
  }
};

} // namespace ksplit::model

#endif
