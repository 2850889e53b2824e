// A stage whose threads run in the order of the keys that they left at its cut.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_SORTED_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_SORTED_CUH

#include "../sorting.cuh"
#include "../threads.cuh"
#include "grid.cuh"

/// The kernels that a sort launches, for its plan to load.
#define KSPLIT2_SORT_KERNELS                                                   \
  ::ksplit2::detail::sortGroups<>, ::ksplit2::detail::sampleKeys<>,            \
      ::ksplit2::detail::countKeys<>, ::ksplit2::detail::sumCounts<>,          \
      ::ksplit2::detail::placeThreads<>

namespace ksplit2 {

/// A frame has one of these, by the name `key`.
class SortKey : public detail::SortRows {
public:
  /// Each thread starts with this, as it may never get to the cut.
  __device__ void clear(unsigned lane) {
    first[lane] = -4 * detail::kLargestKey;
  }

  template <class First, class Second = int>
  __device__ void save(unsigned lane, First major, Second minor = 0) {
    first[lane] = bounded(float(major));
    second[lane] = bounded(float(minor));
  }

private:
  __device__ static float bounded(float key) {
    return key > -detail::kLargestKey && key < detail::kLargestKey ? key : 0;
  }
};

struct Order {
  unsigned bins;
  bool isLocal;
};

inline Order inBins(unsigned bins) { return {bins, false}; }
/// Each thread stays near its own data.
inline Order amongNeighbours(unsigned bins) { return {bins, true}; }

template <class Frame, size_t = sizeof(Frame)>
class Sorted : public Threads<Frame> {
public:
  using Threads<Frame>::Threads;

  __device__ bool isSpare() const {
    return this->ownSlot() >= this->slots || slot() == detail::kNobody;
  }
  __device__ Thread<Frame> own() const { return this->threadIn(slot()); }

  detail::SortSpace spaceFor(unsigned bins) const {
    detail::SortSpace space;
    space.firstRows = reinterpret_cast<unsigned char *>(&this->frames->key);
    space.frameBytes = sizeof(Frame);
    space.slots = this->slots;
    space.blockSlots = this->blockSlots;
    space.blockThreads = unsigned(volume(this->wholeBlock));
    // Each warp but the first has room for 32 counts.
    space.mostBins = detail::lesser(bins, this->slots / 4);
    return space;
  }

private:
  __device__ unsigned slot() const {
    return this->frames[this->ownSlot() / kLanes]
        .key.order[this->ownSlot() % kLanes];
  }
};

/// Sorts, and launches the stage, whose last parameter takes the Sorted.
/// Static, as the kernels are.
template <class Frame, class Stage, class... Arguments>
static void launchSorted(const Grid<Frame> &grid, Order order, unsigned block,
                         Stage stage, Arguments &...arguments) {
  using namespace detail;
  Sorted<Frame> threads(grid.whole, grid.batch, grid.frames);
  const SortSpace space = threads.spaceFor(order.bins);
  auto step = [&](void (*kernel)(SortSpace), unsigned items) {
    enqueue(kernel,
            {(items + kSortGroup - 1) / kSortGroup, kSortThreads, 0,
             grid.whole.stream},
            space);
  };
  if (order.isLocal || space.slots <= kSortGroup) {
    step(sortGroups<>, space.slots);
  } else {
    step(sampleKeys<>, space.mostBins);
    step(countKeys<>, space.slots);
    step(sumCounts<>, 1);
    step(placeThreads<>, space.slots);
  }
  grid.send(stage, threads.blocksOf(block), block, 0, arguments..., threads);
}

} // namespace ksplit2

#endif
