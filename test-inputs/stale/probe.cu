// Asks what the wrapper in kernels.cu would, with no GPU. SEALS are its own.
#include "kernels.cu"

int main() {
  const auto terms = ksplit2::sealed({SEALS}, "watched");
  bool holds = ksplit2::detail::bearsSeal(terms.seals, 90, 90);
  puts(holds ? "current" : "stale");
}
