#include "analysis/memory/Polynomial.h"
#include <algorithm>
#include <numeric>

namespace ksplit::analysis {

static int64_t wrappingProduct(uint64_t Left, uint64_t Right) {
  return static_cast<int64_t>(Left * Right);
}

Polynomial Polynomial::constant(int64_t Value) {
  Polynomial Result;
  Result.add({}, Value);
  return Result;
}

void Polynomial::add(const Monomial &Product, int64_t Coefficient) {
  int64_t &Sum = Terms[Product];
  Sum = static_cast<int64_t>(static_cast<uint64_t>(Sum) + Coefficient);
  if (Sum == 0)
    Terms.erase(Product);
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (Terms.empty())
    return 0;
  if (Terms.size() == 1 && Terms.begin()->first.empty())
    return Terms.begin()->second;
  return std::nullopt;
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &[Product, Coefficient] : Terms)
    Divisor = Coefficient == INT64_MIN ? 1 : std::gcd(Divisor, Coefficient);
  return !Terms.empty() && Terms.begin()->second < 0 ? -Divisor : Divisor;
}

Polynomial Polynomial::dividedBy(int64_t Divisor) const {
  Polynomial Result;
  for (const auto &[Product, Coefficient] : Terms)
    Result.add(Product, Divisor == -1 ? wrappingProduct(Coefficient, -1)
                                      : Coefficient / Divisor);
  return Result;
}

Polynomial operator+(Polynomial Left, const Polynomial &Right) {
  for (const auto &[Product, Coefficient] : Right.Terms)
    Left.add(Product, Coefficient);
  return Left;
}

Polynomial operator-(Polynomial Left, const Polynomial &Right) {
  for (const auto &[Product, Coefficient] : Right.Terms)
    Left.add(Product, wrappingProduct(Coefficient, -1));
  return Left;
}

Polynomial operator*(const Polynomial &Left, const Polynomial &Right) {
  Polynomial Result;
  for (const auto &[First, FirstFactor] : Left.Terms)
    for (const auto &[Second, SecondFactor] : Right.Terms) {
      Monomial Product;
      std::ranges::merge(First, Second, std::back_inserter(Product));
      Result.add(Product, wrappingProduct(FirstFactor, SecondFactor));
    }
  return Result;
}

} // namespace ksplit::analysis
