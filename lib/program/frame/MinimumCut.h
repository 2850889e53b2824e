// The cheapest set of edges that parts a source from a sink (Dinic's method).
#ifndef KSPLIT_PROGRAM_FRAME_MINIMUMCUT_H
#define KSPLIT_PROGRAM_FRAME_MINIMUMCUT_H

#include <cstdint>
#include <vector>

namespace ksplit::program {

class MinimumCut {
public:
  using Vertex = unsigned;
  static constexpr Vertex Source = 0;
  static constexpr Vertex Sink = 1;
  static constexpr int64_t Unbreakable = int64_t{1} << 60;

  Vertex addVertex();
  void addEdge(Vertex From, Vertex To, int64_t Capacity = Unbreakable);
  /// Returns the cut's cost, or Unbreakable if there is none.
  int64_t solve();
  /// Of the cheapest cuts, this is the one with the least on the source's side.
  bool isWithSource(Vertex Asked) const { return Levels[Asked] >= 0; }

private:
  struct Edge {
    Vertex To;
    int64_t Left;
  };
  bool assignLevels();
  int64_t push(Vertex From, int64_t Most);

  /// Edge N ^ 1 is the reverse of edge N.
  std::vector<Edge> Edges;
  std::vector<std::vector<unsigned>> Outgoing{2};
  std::vector<int> Levels;
  std::vector<unsigned> Tried;
};

} // namespace ksplit::program

#endif
