// The kernel that ksplit splits in place of a library's: one for each range of
// runtime/loop.cuh. Only its text, in the stages, is ever compiled.

namespace ksplit2 {
namespace model {

template <class Way, class Range, class Body, int... Axis>
__global__ void cells(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  body(range.template index<Axis>(item)...);
}

template <class Way, class Range, class Body, class Tag, int... Axis>
__global__ void taggedCells(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  body(Tag(), range.template index<Axis>(item)...);
}

template <class Way, class Range, class Body, class Number, int... Axis>
__global__ void components(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  for (Number component = 0; component < range.components; ++component)
    body(range.template index<Axis>(item)..., component);
}

template <class Way, class Range, class Body>
__global__ void items(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  body(range.first[item]);
}

template <class Way, class Range, class Body>
__global__ void mapped(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  range.results[item] = body(range.first[item]);
}

template <class Way, class Range, class Body>
__global__ void zipped(const Range range, Body body) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= range.count)
    return;
  range.results[item] = body(range.first[item], range.second[item]);
}

/// Its last template argument is the kernel.
template <class Range, class Body, void (*Kernel)(Range, Body)>
struct Chosen {};

template <class Way, class Body> struct Choice {
  template <int... Axis> using Axes = std::integer_sequence<int, Axis...>;

  template <class Index, int Rank, bool Last, int... Axis,
            class Range = Indices<Index, Rank, Last>>
  static Chosen<Range, Body, cells<Way, Range, Body, Axis...>>
      of(Indices<Index, Rank, Last>, Axes<Axis...>);
  template <class Tag, class Box, int... Axis,
            class Range = TaggedIndices<Tag, Box>>
  static Chosen<Range, Body, taggedCells<Way, Range, Body, Tag, Axis...>>
      of(TaggedIndices<Tag, Box>, Axes<Axis...>);
  template <class Number, class Box, int... Axis,
            class Range = Components<Number, Box>>
  static Chosen<Range, Body, components<Way, Range, Body, Number, Axis...>>
      of(Components<Number, Box>, Axes<Axis...>);
  template <class... Sides, class Range = Items<Sides...>>
  static Chosen<Range, Body, items<Way, Range, Body>> of(Items<Sides...>,
                                                         Axes<>);
  template <class... Sides, class Range = Mapped<Sides...>>
  static Chosen<Range, Body, mapped<Way, Range, Body>> of(Mapped<Sides...>,
                                                          Axes<>);
  template <class... Sides, class Range = Zipped<Sides...>>
  static Chosen<Range, Body, zipped<Way, Range, Body>> of(Zipped<Sides...>,
                                                          Axes<>);
};

template <class Index, int Rank, bool Last>
std::make_integer_sequence<int, Rank>
axesOf(const Indices<Index, Rank, Last> *);
std::integer_sequence<int> axesOf(const void *);

template <class Way, class Range, class Body, class Around>
auto kernelOf(const Loop<Way, Range, Body, Around> &loop)
    -> decltype(Choice<Way, Body>::of(loop.range, axesOf(&loop.range)));

} // namespace model
} // namespace ksplit2
