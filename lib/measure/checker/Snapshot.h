// A copy of all the memory that a kernel can write.
#ifndef KSPLIT_MEASURE_CHECKER_SNAPSHOT_H
#define KSPLIT_MEASURE_CHECKER_SNAPSHOT_H

#include "Comparison.h"
#include "Interface.h"
#include "Inventory.h"
#include "Store.h"
#include <deque>
#include <optional>

namespace ksplit::checker {

/// Memory is kept in pieces, so that a run costs only what it changes. The GPU
/// must be idle for every method, and each throws if it fails.
class Snapshot {
public:
  /// The pieces that differ from the expected result, by index.
  using Changes = std::map<size_t, Copy>;

  /// Throws if the launch may write memory that cannot be saved.
  Snapshot(ProgramMemory Memory, const Request &Launch);

  /// Takes memory as it is now for the expected result, and puts the snapshot
  /// back. False if the two are the same.
  bool takeExpected();
  /// Puts the snapshot back, too.
  Changes takeChanges(size_t MostPieces = SIZE_MAX);
  /// Puts back the pieces that were ever seen changed.
  void restoreChanged();
  /// Puts back these bytes, as far as they are saved memory of the host.
  void restoreOnHost(const Value &Range);
  /// Looks at every piece first.
  void restoreAll();

  /// \p Originals are the runs after the one that gave the expected result.
  Findings compare(const std::vector<Changes> &Originals, const Changes &Split);

private:
  struct Piece {
    const Array *Of;
    /// From the start of the array.
    uint64_t Offset;
    Stretch Where;
    Copy Saved;
    std::optional<Copy> Expected = std::nullopt;
    bool EverChanged = false;

    const Copy &expected() const { return Expected ? *Expected : Saved; }
  };

  void saveAllocation(uint64_t Start, const Allocation &What,
                      const std::vector<Pointer> &Pointers);
  void saveArray(Array Named, uint64_t Start, uint64_t End,
                 const Allocation &Within);
  void refusePageable(const Allocations &Memory, const Request &Launch) const;
  std::vector<size_t> findChanged(bool FromExpected);

  Store Copies;
  std::vector<Surface> Surfaces;
  std::deque<Array> Arrays;
  std::vector<Piece> Pieces;
  std::vector<Content> Buffers;
};

} // namespace ksplit::checker

#endif
