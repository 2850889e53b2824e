// Sums of products of atoms, with arithmetic modulo 2^64 as for addresses.
#ifndef KSPLIT_ANALYSIS_MEMORY_POLYNOMIAL_H
#define KSPLIT_ANALYSIS_MEMORY_POLYNOMIAL_H

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace ksplit::analysis {

using AtomId = unsigned;
/// Sorted; empty for the constant term.
using Monomial = std::vector<AtomId>;

struct Polynomial {
  /// No coefficient is zero.
  std::map<Monomial, int64_t> Terms;

  static Polynomial constant(int64_t Value);
  static Polynomial atom(AtomId Id) { return {{{{Id}, 1}}}; }

  void add(const Monomial &Product, int64_t Coefficient);
  std::optional<int64_t> asConstant() const;
  /// The greatest common divisor of the coefficients, with the sign of the
  /// first; zero for the zero polynomial.
  int64_t content() const;
  Polynomial dividedBy(int64_t Divisor) const;

  auto operator<=>(const Polynomial &) const = default;
};

Polynomial operator+(Polynomial Left, const Polynomial &Right);
Polynomial operator-(Polynomial Left, const Polynomial &Right);
Polynomial operator*(const Polynomial &Left, const Polynomial &Right);

} // namespace ksplit::analysis

#endif
