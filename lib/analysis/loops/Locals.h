// What a thread's own variables hold at one point of a CodeTrace: the values
// that are known, and for each cell the statements that may have written it
// last.
#ifndef KSPLIT_ANALYSIS_LOOPS_LOCALS_H
#define KSPLIT_ANALYSIS_LOOPS_LOCALS_H

#include "analysis/flow/Flow.h"

namespace ksplit::analysis {

/// How much a compiler could know of a value.
enum class Variation {
  Constant,
  /// A constant once its loops are unrolled.
  Stepped,
  Data,
};

/// Some bytes of a variable.
struct Cell {
  static constexpr unsigned Anywhere = ~0U;

  /// Numbers the part of the offset that is no constant. Zero if there is none.
  unsigned Base = Anywhere;
  int64_t Offset = 0;
  int64_t Size = 0;

  bool mayMeet(const Cell &Other) const;
  bool contains(const Cell &Other) const;
  auto operator<=>(const Cell &) const = default;
};

class Locals {
public:
  struct Write {
    Cell At;
    const Node *Writer = nullptr;
    Variation Varies = Variation::Data;

    auto operator<=>(const Write &) const = default;
  };

  /// False after a jump.
  bool IsReached = true;
  std::map<model::PlaceId, Polynomial> Values;

  /// \p Whole is all of the place.
  void write(model::PlaceId Place, const Cell &Whole, const Write &Made,
             bool IsCertain);
  /// Those that a read of \p At may see.
  std::vector<Write> writesOf(model::PlaceId Place, const Cell &At = {}) const;
  /// True if every path has written \p At.
  bool isWritten(model::PlaceId Place, const Cell &Whole, const Cell &At) const;
  /// Adds the paths of \p Other.
  void join(const Locals &Other);

private:
  struct History {
    std::set<Write> Possible;
    std::set<Cell> Certain;
  };

  /// Shared, as each branch copies them all.
  std::map<model::PlaceId, std::shared_ptr<History>> Histories;
};

} // namespace ksplit::analysis

#endif
