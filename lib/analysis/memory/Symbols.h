// Integers and addresses as polynomials in values that stay the same for as
// long as a thread runs.
#ifndef KSPLIT_ANALYSIS_MEMORY_SYMBOLS_H
#define KSPLIT_ANALYSIS_MEMORY_SYMBOLS_H

#include "analysis/memory/PointsTo.h"
#include "analysis/memory/Polynomial.h"

namespace ksplit::analysis {

struct Atom {
  enum class Sort {
    /// The value that place Id has at launch.
    Argument,
    /// As in Expression::Id.
    Builtin,
    /// The address of variable Id.
    Address,
    /// The one value that place Id ever gets.
    Opaque,
    /// Inner, reduced to an integer type of Id bits.
    Wrapped,
    /// A value of which nothing is known, but that it follows from Id and
    /// Inner.
    Unknown,
  };
  Sort Kind;
  unsigned Id = 0;
  bool Signed = false;
  Polynomial Inner;

  auto operator<=>(const Atom &) const = default;
};

class Symbols {
public:
  Symbols(const model::Kernel &Kernel, const PointsTo &Pointers)
      : Kernel(Kernel), Pointers(Pointers) {}

  std::optional<Polynomial> valueOf(const model::Expression &Source);
  /// \p Sum, after conversion to such an integer.
  Polynomial wrap(const Polynomial &Sum, unsigned Bits, bool Signed);
  Polynomial unknown(unsigned Id, Polynomial Inner = {}) {
    return intern({Atom::Sort::Unknown, Id, false, std::move(Inner)});
  }
  const Atom &atom(AtomId Id) const { return Atoms[Id]; }

  bool isPointer(AtomId Id) const;
  /// The same in every thread of a launch, and known to the host.
  bool isUniform(AtomId Id) const;
  bool isUniform(const Polynomial &Sum) const;
  /// The host can work out its range from the arguments and the grid.
  bool isBounded(const Polynomial &Sum) const;
  /// The terms that differ between threads.
  Polynomial varyingPart(const Polynomial &Sum) const;

private:
  std::optional<Polynomial> valueOf(model::PlaceId Place);
  Polynomial intern(Atom Value);

  const model::Kernel &Kernel;
  const PointsTo &Pointers;
  std::deque<Atom> Atoms;
  std::map<Atom, AtomId> Ids;
  std::map<model::PlaceId, std::optional<Polynomial>> ByPlace;
};

} // namespace ksplit::analysis

#endif
