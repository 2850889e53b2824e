// Compares what the split left in memory with what the original left there.
// Plain C++, with no CUDA.
#ifndef KSPLIT_MEASURE_CHECKER_COMPARISON_H
#define KSPLIT_MEASURE_CHECKER_COMPARISON_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace ksplit::checker {

/// A stretch of memory under one name and one element type.
struct Array {
  std::string Name;
  /// As in model::Element.
  unsigned ElementBytes = 0;
  std::string Reals;
  bool Atomic = false;

  /// The size of the number that starts at this byte; zero for anything else.
  unsigned realAt(uint64_t Offset) const {
    if (Reals.empty() || Offset % ElementBytes / 4 >= Reals.size())
      return 0;
    char Kind = Reals[Offset % ElementBytes / 4];
    return Kind == 'd' ? 8 : Kind == 'f' ? 4 : 0;
  }
  /// Of all else.
  unsigned wordBytes() const {
    return ElementBytes && ElementBytes <= 8 && Reals.empty()
               ? std::gcd(ElementBytes, 8U)
               : std::gcd(ElementBytes, 4U);
  }
};

/// One number, or one word of something else.
class Word {
public:
  Word(const unsigned char *From, size_t Bytes, bool Real)
      : Bytes(Bytes), Real(Real) {
    std::memcpy(&Bits, From, Bytes);
  }

  bool operator==(const Word &Other) const { return Bits == Other.Bits; }
  bool isReal() const { return Real; }
  /// Zero unless it is a real.
  size_t precision() const { return Real ? Bytes : 0; }
  bool isNaN() const { return std::isnan(value()); }

  double value() const {
    if (!Real)
      return static_cast<double>(integer());
    return Bytes == sizeof(float) ? as<float>() : as<double>();
  }

  /// The steps between two reals, through zero. Zero if either is a NaN.
  uint64_t ulpsTo(const Word &Other) const {
    if (!Real || isNaN() || Other.isNaN())
      return 0;
    uint64_t Mine = Bits & ~sign();
    uint64_t Theirs = Other.Bits & ~sign();
    if ((Bits ^ Other.Bits) & sign())
      return Mine + Theirs;
    return std::max(Mine, Theirs) - std::min(Mine, Theirs);
  }

  std::string text() const {
    char Text[64];
    auto Raw = static_cast<unsigned long long>(Bits);
    if (!Real)
      std::snprintf(Text, sizeof Text, "%lld (0x%llx)",
                    static_cast<long long>(integer()), Raw);
    else if (isNaN())
      std::snprintf(Text, sizeof Text, "NaN (0x%llx)", Raw);
    else
      std::snprintf(Text, sizeof Text, "%.*g", Bytes == 4 ? 9 : 17, value());
    return Text;
  }

private:
  template <class T> T as() const {
    T Value;
    std::memcpy(&Value, &Bits, sizeof Value);
    return Value;
  }
  uint64_t sign() const { return uint64_t(1) << (8 * Bytes - 1); }
  int64_t integer() const {
    return static_cast<int64_t>((Bits ^ sign()) - sign());
  }

  uint64_t Bits = 0;
  size_t Bytes;
  bool Real;
};

struct Differences {
  uint64_t Count = 0;
  /// The first of them, with both values.
  std::string First;
};

struct Findings {
  /// Words that the original's noise explains.
  Differences Noise;
  /// Reals that it does not explain.
  Differences Reals;
  /// A NaN against a number, which is how poison shows.
  Differences NaNs;
  /// Integers, and words of unknown type.
  Differences Others;
  /// The first that is not noise, of any kind.
  std::string First;
  uint64_t Ulps = 0;
  uint64_t NoiseUlps = 0;

  bool identical() const { return Noise.Count == 0 && First.empty(); }
};

/// Takes memory piece by piece: all the noise first, and then the split.
class Comparison {
public:
  /// One piece after each run of the original.
  using Runs = std::vector<const unsigned char *>;

  /// A few runs show only a part of the original's spread.
  static constexpr double NoiseMargin = 8;
  /// Atomic sums may come in the same order in every run of the original, and
  /// in another in the split.
  static constexpr uint64_t AtomicUlps = 16;
  /// Another order rounds a sum that cancels by more than that. Doubles have
  /// the bits to allow for it, and still to show a term that is lost.
  static constexpr uint64_t AtomicDoubleUlps = 16384;

  /// The piece starts \p Offset bytes into the array.
  void addNoise(const Array &Of, uint64_t Offset, const Runs &Originals,
                size_t Bytes) {
    for (size_t Run = 1; Run < Originals.size(); ++Run)
      forEachDifference(Of, Offset, Originals[0], Originals[Run], Bytes,
                        [&](size_t, size_t, Word First, Word Other) {
                          Spread &Seen = Spreads[{&Of, First.precision()}];
                          Seen.widen(First, Other);
                          Found.NoiseUlps =
                              std::max(Found.NoiseUlps, Seen.Ulps);
                        });
  }

  void addSplit(const Array &Of, uint64_t Offset, const Runs &Originals,
                const unsigned char *Split, size_t Bytes) {
    forEachDifference(
        Of, Offset, Originals[0], Split, Bytes,
        [&](size_t At, size_t Size, Word Reference, Word Got) {
          bool Matches = false;
          bool Varies = false;
          for (const unsigned char *Run : Originals) {
            Word Other(Run + At, Size, Got.isReal());
            Matches |= Other == Got;
            Varies |= !(Other == Reference);
          }
          bool IsNoise = Matches || Spreads[{&Of, Got.precision()}].covers(
                                        Of, Reference, Got, Varies);
          Differences &Kind = IsNoise ? Found.Noise : kindOf(Reference, Got);
          if (Kind.Count++ == 0)
            Kind.First = place(Of, Offset + At, Size) + " is " +
                         Reference.text() + " in the original and " +
                         Got.text() + " in the split";
          if (!IsNoise && Found.First.empty())
            Found.First = Kind.First;
          Found.Ulps = std::max(Found.Ulps, Reference.ulpsTo(Got));
        });
  }

  const Findings &findings() const { return Found; }

private:
  /// How far the runs of the original are apart, over one array's words of one
  /// precision.
  struct Spread {
    double Distance = 0;
    uint64_t Ulps = 0;

    void widen(const Word &First, const Word &Other) {
      double Apart = std::fabs(First.value() - Other.value());
      if (!std::isfinite(Apart))
        return;
      Distance = std::max(Distance, Apart);
      Ulps = std::max(Ulps, First.ulpsTo(Other));
    }

    bool covers(const Array &Of, const Word &Reference, const Word &Got,
                bool Varies) const {
      double Apart = std::fabs(Reference.value() - Got.value());
      uint64_t Steps = Reference.ulpsTo(Got);
      if (!std::isfinite(Apart))
        return false;
      if (Of.Atomic && Got.isReal() &&
          Steps <= (Got.precision() == 8 ? AtomicDoubleUlps : AtomicUlps))
        return true;
      if (Distance == 0 || Apart > NoiseMargin * Distance)
        return false;
      // Noise in large elements must not excuse a small one that has none.
      return Varies || Of.Atomic ||
             static_cast<double>(Steps) <=
                 NoiseMargin * static_cast<double>(Ulps);
    }
  };

  template <class Visitor>
  static void
  forEachDifference(const Array &Of, uint64_t Offset, const unsigned char *Left,
                    const unsigned char *Right, size_t Bytes, Visitor Visit) {
    if (Left == Right || std::memcmp(Left, Right, Bytes) == 0)
      return;
    for (size_t At = 0, Size = 0; At < Bytes; At += Size) {
      size_t Precision = Of.realAt(Offset + At);
      Size =
          std::min<size_t>(Precision ? Precision : Of.wordBytes(), Bytes - At);
      bool Real = Size == Precision;
      Word First(Left + At, Size, Real);
      Word Second(Right + At, Size, Real);
      if (!(First == Second))
        Visit(At, Size, First, Second);
    }
  }

  Differences &kindOf(const Word &Reference, const Word &Got) {
    if (!Got.isReal())
      return Found.Others;
    return Reference.isNaN() == Got.isNaN() ? Found.Reals : Found.NaNs;
  }

  static std::string place(const Array &Of, uint64_t Offset, size_t Size) {
    if (Of.ElementBytes == 0)
      return "the word at byte " + std::to_string(Offset) + " of " + Of.Name;
    std::string Element =
        Of.Name + "[" + std::to_string(Offset / Of.ElementBytes) + "]";
    if (Of.ElementBytes == Size)
      return Element;
    return "the word at byte " + std::to_string(Offset % Of.ElementBytes) +
           " of " + Element;
  }

  std::map<std::pair<const Array *, size_t>, Spread> Spreads;
  Findings Found;
};

} // namespace ksplit::checker

#endif
