// A copy, on the host, of all the memory that a kernel can write.
#ifndef KSPLIT_MEASURE_CHECKER_SNAPSHOT_H
#define KSPLIT_MEASURE_CHECKER_SNAPSHOT_H

#include "Comparison.h"
#include "Interface.h"
#include "Tracker.h"
#include <deque>
#include <memory>

namespace ksplit::checker {

/// Memory is kept in pieces, so that a run costs only what it changes. The GPU
/// must be idle for every method, and each throws if it fails.
class Snapshot {
public:
  using Content = std::vector<unsigned char>;
  /// The pieces that differ from the snapshot, by index.
  using Changes = std::map<size_t, Content>;

  Snapshot(Allocations Memory, const std::vector<Pointer> &Pointers);

  /// Returns what has changed, and puts it back.
  Changes takeChanges();
  /// Puts back the pieces that takeChanges has ever seen changed.
  void restoreChanged();
  /// Looks at every piece, and puts back those that differ.
  void restoreAll();

  Findings compare(const std::vector<Changes> &Originals,
                   const Changes &Split) const;

private:
  struct Piece {
    const Array *Of;
    /// From the start of the array.
    uint64_t Offset;
    uint64_t Address;
    bool OnHost;
    Content Saved;
    bool EverChanged = false;
  };
  struct FreeHost {
    void operator()(void *Memory) const { cuMemFreeHost(Memory); }
  };

  void saveAllocation(uint64_t Start, const Allocation &What,
                      const std::vector<Pointer> &Pointers);
  void saveArray(Array Named, uint64_t Start, uint64_t End, bool OnHost);
  /// Valid until the next call.
  const unsigned char *read(uint64_t Address, size_t Bytes, bool OnHost);
  Content keep(const unsigned char *From, size_t Bytes);
  const unsigned char *contentAfter(const Changes &Run, size_t Index) const;

  std::deque<Array> Arrays;
  std::vector<Piece> Pieces;
  std::unique_ptr<void, FreeHost> Staging;
  uint64_t SpareHostBytes;
};

} // namespace ksplit::checker

#endif
