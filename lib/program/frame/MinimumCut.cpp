#include "program/frame/MinimumCut.h"
#include <algorithm>

namespace ksplit::program {

MinimumCut::Vertex MinimumCut::addVertex() {
  Outgoing.emplace_back();
  return Outgoing.size() - 1;
}

void MinimumCut::addEdge(Vertex From, Vertex To, int64_t Capacity) {
  Outgoing[From].push_back(Edges.size());
  Edges.push_back({To, Capacity});
  Outgoing[To].push_back(Edges.size());
  Edges.push_back({From, 0});
}

bool MinimumCut::assignLevels() {
  Levels.assign(Outgoing.size(), -1);
  Levels[Source] = 0;
  std::vector<Vertex> Queue = {Source};
  for (size_t Next = 0; Next < Queue.size(); ++Next)
    for (unsigned Id : Outgoing[Queue[Next]])
      if (Edges[Id].Left > 0 && Levels[Edges[Id].To] < 0) {
        Levels[Edges[Id].To] = Levels[Queue[Next]] + 1;
        if (Edges[Id].To != Sink)
          Queue.push_back(Edges[Id].To);
      }
  return Levels[Sink] >= 0;
}

/// Takes paths of all lengths and shares their common start, or a long chain of
/// statements would cost a phase and a walk for each of them.
int64_t MinimumCut::push(Vertex From, int64_t Most) {
  if (From == Sink)
    return Most;
  int64_t Total = 0;
  for (unsigned &Index = Tried[From]; Index < Outgoing[From].size(); ++Index) {
    unsigned Id = Outgoing[From][Index];
    auto [To, Left] = Edges[Id];
    if (Left == 0 || (To != Sink && Levels[To] != Levels[From] + 1))
      continue;
    int64_t Sent = push(To, std::min(Most - Total, Left));
    Edges[Id].Left -= Sent;
    Edges[Id ^ 1].Left += Sent;
    Total += Sent;
    if (Total == Most)
      break;
  }
  return Total;
}

int64_t MinimumCut::solve() {
  int64_t Total = 0;
  while (assignLevels()) {
    Tried.assign(Outgoing.size(), 0);
    Total += push(Source, Unbreakable);
    if (Total >= Unbreakable / 2)
      return Unbreakable;
  }
  return Total;
}

} // namespace ksplit::program
