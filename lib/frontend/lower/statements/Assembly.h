// Reads inline PTX, instruction by instruction. An opcode, a modifier, a
// directive or a name that is not in the tables makes all of it unknown.
#ifndef KSPLIT_FRONTEND_LOWER_STATEMENTS_ASSEMBLY_H
#define KSPLIT_FRONTEND_LOWER_STATEMENTS_ASSEMBLY_H

#include "frontend/lower/expressions/Intrinsics.h"
#include <map>
#include <set>

namespace ksplit::frontend {

struct Assembly {
  model::Traits Does = 0;
  MemoryUse Memory = MemoryUse::None;
  unsigned Instructions = 0;
  /// Of an earlier statement.
  bool ReadsCarry = false;
  bool WritesCarry = false;
  bool HasPredicate = false;

  /// What stands in a pair of brackets.
  struct Address {
    /// The number of the operand that it starts with, if it does.
    std::optional<unsigned> Operand;
    bool IsShared = false;
  };
  std::vector<Address> Addresses;
  /// The operands that are used otherwise than as the start of an address.
  std::set<unsigned> Values;
  /// It names shared memory that belongs to the system.
  bool UsesReservedMemory = false;
  /// The first word that is not known. If there is one, all else is void.
  std::string Unknown;
};

Assembly readAssembly(llvm::StringRef Ptx);

} // namespace ksplit::frontend

#endif
